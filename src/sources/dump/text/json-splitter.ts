import { BadFile } from '../errors.js';
import { LIMITS } from '../limits.js';
import { parseYaml, tooDeep } from './parse-yaml.js';
import { Piece } from './piece.js';
import type { Receiver } from './splitter.js';

const [QUOTE, BACKSLASH, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x22, 0x5c, 0x5b, 0x5d, 0x7b, 0x7d];
const ITEMS_KEY = /[{,]\s*"?items"?\s*:\s*$/;
// `kubectl -o kyaml` has JSON's brackets, and bare keys.
const BARE_KEY = /^\{\s*[A-Za-z]/;

/** Reads one JSON value from pieces of text. The objects in its array, or in its `items`, are parsed one at a time. */
export class JsonSplitter {
  /** The value's text, with a 0 in place of each item, so that the parser still checks all of it. */
  readonly #shell: Piece;
  #shellEnd = '';
  #item: Piece | undefined;
  #itemLine = 0;
  #depth = 0;
  /** The depth inside the array that is being split; 0 outside it. */
  #listDepth = 0;
  #inString = false;
  #escaped = false;

  constructor(
    private readonly name: string,
    private readonly firstLine: number,
    private readonly receiver: Receiver,
  ) {
    this.#shell = new Piece(name);
  }

  /** Returns where in `text` the value ended, or undefined if it goes on. */
  write(text: string, line: number): number | undefined {
    let from = 0;
    const takeUpTo = (end: number) => {
      this.#append(text.slice(from, end));
      from = end;
    };
    for (let at = 0; at < text.length; at++) {
      if (this.#inString) {
        at = this.#endOfString(text, at);
        continue;
      }
      const code = text.charCodeAt(at);
      if (code === QUOTE) this.#inString = true;
      else if (code === OPEN_OBJECT || code === OPEN_ARRAY) {
        if (this.#depth < 3 && this.#item === undefined) {
          takeUpTo(at);
          this.#open(code, line);
        }
        if (++this.#depth > LIMITS.nesting) throw tooDeep(this.name);
      } else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) {
        if (--this.#depth > this.#listDepth) continue;
        takeUpTo(at + 1);
        if (this.#close()) return at + 1;
      }
    }
    takeUpTo(text.length);
    return undefined;
  }

  #endOfString(text: string, start: number): number {
    let at = this.#escaped ? start + 1 : start;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === QUOTE) break;
      if (code === BACKSLASH) at++;
    }
    this.#inString = at >= text.length;
    this.#escaped = at > text.length;
    return at;
  }

  #open(code: number, line: number): void {
    if (this.#listDepth > 0) {
      this.#item = new Piece(this.name);
      this.#itemLine = line;
    } else if (code === OPEN_ARRAY && (this.#depth === 0 || (this.#depth === 1 && ITEMS_KEY.test(this.#shellEnd)))) {
      this.#listDepth = this.#depth + 1;
    }
  }

  /** True at the end of the whole value. */
  #close(): boolean {
    if (this.#item !== undefined) {
      const { text } = this.#item;
      this.#item = undefined;
      this.#append('0');
      this.receiver.item(this.#parse(text, this.#itemLine));
      return false;
    }
    this.#listDepth = 0;
    if (this.#depth > 0) return false;
    this.receiver.document(this.#parse(this.#shell.text, this.firstLine));
    return true;
  }

  #append(text: string): void {
    if (this.#item) return this.#item.add(text);
    this.#shell.add(text);
    this.#shellEnd = (this.#shellEnd + text).slice(-80);
  }

  #parse(text: string, firstLine: number): unknown {
    if (BARE_KEY.test(text)) return parseYaml(this.name, text, (line) => firstLine + line).value;
    try {
      return JSON.parse(text);
    } catch {
      // The parser's own message quotes the text, which may hold a password.
      const problem = `is not valid JSON in the value that starts at line ${firstLine}`;
      throw new BadFile(this.name, problem, 'Mend that value, or collect it again.');
    }
  }
}
