import { isRecord } from '../support/collections.js';
import { DoctorError } from '../support/errors.js';
import { didYouMean, listOf, shorten } from '../support/words.js';

/** A value in the configuration file, which knows its place so that a refusal can name it. */
export class Entry {
  constructor(
    private readonly value: unknown,
    private readonly file: string,
    private readonly path = '',
  ) {}

  get isBlank(): boolean {
    return this.value === undefined || this.value === null;
  }

  refuse(problem: string, nextStep?: string): never {
    throw new DoctorError(`${this.file}: ${this.path || 'the file'} ${problem}.`, nextStep);
  }

  get(key: string): Entry {
    const value = isRecord(this.value) ? this.value[key] : undefined;
    return new Entry(value, this.file, this.path ? `${this.path}.${key}` : key);
  }

  keys(): string[] {
    if (this.isBlank) return [];
    return isRecord(this.value) ? Object.keys(this.value) : this.refuse('must be a map', 'Write it as key: value.');
  }

  allowOnly(known: readonly string[]): void {
    const unknown = this.keys().find((key) => !known.includes(key));
    if (unknown === undefined) return;
    this.refuse(
      `has an unknown key "${shorten(unknown, 80)}"`,
      didYouMean(unknown, known) ??
        `It takes ${listOf(
          known.filter((key) => key !== '$schema'),
          Infinity,
        )}.`,
    );
  }

  items(): Entry[] {
    if (this.isBlank) return [];
    if (!Array.isArray(this.value)) return this.refuse('must be a list', 'Begin each item with "- ".');
    return this.value.map((item, index) => new Entry(item, this.file, `${this.path}[${index}]`));
  }

  oneOrMore(): Entry[] {
    const items = Array.isArray(this.value) ? this.items() : [this];
    return items.length > 0 ? items : this.refuse('is empty', 'Give it a value, or remove it.');
  }

  text(): string {
    const value = this.value ?? '';
    if (typeof value !== 'string') return this.refuse('must be a single value', 'Put it in quotes if it is one.');
    return value.trim() || this.refuse('is empty', 'Give it a value, or remove it.');
  }
}
