import { breaksIn } from './lines.js';
import { limitLength } from './splitter.js';

// Strings that are joined one by one cost some 60 bytes each, however short they are.
const BATCH = 1024;

/** The text of one object as it comes in, which remembers where its lines stood in the file. */
export class Piece {
  #joined = '';
  #parts: string[] = [];
  #length = 0;
  #breaks = 0;
  /** From each of these lines on, the file's numbers are ahead by the matching lead. */
  readonly #jumps: number[] = [];
  readonly #leads: number[] = [];

  constructor(private readonly name: string) {}

  get text(): string {
    this.#join();
    return this.#joined;
  }

  add(text: string, line?: number): void {
    limitLength(this.name, (this.#length += text.length));
    if (this.#parts.push(text) === BATCH) this.#join();
    if (line === undefined) return;
    if (this.#leads.at(-1) !== line - this.#breaks) {
      this.#jumps.push(this.#breaks);
      this.#leads.push(line - this.#breaks);
    }
    this.#breaks += breaksIn(text);
  }

  /** Turns a line of the text, counted from 0, into a line of the file. */
  lineOf(inner: number): number {
    const line = Math.max(0, Math.min(inner, this.#breaks - 1));
    return line + (this.#leads[this.#jumps.findLastIndex((jump) => jump <= line)] ?? 1);
  }

  #join(): void {
    this.#joined += this.#parts.join('');
    this.#parts = [];
  }
}
