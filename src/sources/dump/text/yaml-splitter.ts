import { isRecord } from '../../../support/collections.js';
import { cutShort } from '../errors.js';
import { parseYaml } from './parse-yaml.js';
import { limitLength } from './splitter.js';
import type { Receiver } from './splitter.js';

export const TOP_KEY = /^["']?([A-Za-z][\w.-]*)["']?:(?:\s|$)/;
const DASH = /^ *-(?:\s|$)/;
const BLANK = /^\s*(?:#|$)/;
const ITEMS = /^items:\s*(?:#.*\s*)?$/;

/** Lines of text that remember where they stood in the file. */
class Piece {
  text = '';
  readonly lines: number[] = [];

  add(name: string, text: string, line: number): void {
    limitLength(name, (this.text += text).length);
    if (this.lines.at(-1) !== line) this.lines.push(line);
  }

  parse(name: string) {
    return parseYaml(name, this.text, (line) => this.lines[line] ?? this.lines.at(-1) ?? 1);
  }
}

/** Reads one YAML document by lines. The entries of a top-level list, or of its `items`, are parsed one at a time. */
export class YamlSplitter {
  readonly #keys = new Set<string>();
  readonly #shell = new Piece();
  #item: Piece | undefined;
  /** The spaces and dash that start an entry. */
  #dash = '';
  #expectsItems = true;

  constructor(
    private readonly name: string,
    private readonly receiver: Receiver,
  ) {}

  /** Outputs appended with `>>` have no `---` between them: the next one shows by a key that came before. */
  isEndedBy(line: string): boolean {
    const key = TOP_KEY.exec(line)?.[1];
    if (key === undefined) return false;
    return this.#keys.has(key) || (this.#keys.size === 0 && this.#dash !== '');
  }

  /** `startsLine` is false for the further parts of a very long line. */
  write(text: string, line: number, startsLine: boolean): void {
    if (startsLine) this.#startLine(text);
    (this.#item ?? this.#shell).add(this.name, text, line);
  }

  #startLine(text: string): void {
    if (this.#item) {
      if (text.startsWith(this.#dash) && DASH.test(text)) {
        if (this.#finishItem()) this.#item = new Piece();
        return;
      }
      if (text.startsWith(' ') || !TOP_KEY.test(text)) return;
      this.#finishItem();
    }
    if (BLANK.test(text)) return;
    if (this.#expectsItems && DASH.test(text)) {
      this.#dash = text.slice(0, text.indexOf('-') + 1);
      this.#item = new Piece();
    }
    const key = TOP_KEY.exec(text)?.[1];
    if (key) this.#keys.add(key);
    this.#expectsItems = key === 'items' && ITEMS.test(text) && !this.#shell.text.includes('&');
  }

  /** False if later entries may refer to this one, so that the rest must be parsed with it. */
  #finishItem(): boolean {
    const item = this.#item;
    this.#item = undefined;
    if (!item) return false;
    const { value, hasAnchors } = item.parse(this.name);
    if (hasAnchors) {
      this.#shell.text += item.text;
      for (const line of item.lines) this.#shell.lines.push(line);
    } else if (Array.isArray(value)) for (const entry of value) this.receiver.item(entry);
    return !hasAnchors;
  }

  end(): unknown {
    this.#finishItem();
    const { value } = this.#shell.parse(this.name);
    if (lacksItsEnd(value)) throw cutShort(this.name);
    this.receiver.document(value);
    return value;
  }
}

/** YAML has no closing bracket, but kubectl sorts keys: a list's kind comes after its items. */
function lacksItsEnd(document: unknown): boolean {
  if (!isRecord(document) || !('apiVersion' in document)) return false;
  const { kind, metadata } = document;
  if (typeof kind !== 'string') return true;
  if ('items' in document) return 'List'.startsWith(kind) && kind !== 'List';
  return metadata === null || (isRecord(metadata) && !metadata.name && 'creationTimestamp' in metadata);
}
