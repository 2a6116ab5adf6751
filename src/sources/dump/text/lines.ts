import { encodingOf } from '../../../support/encoding.js';
import { peek } from '../bytes.js';
import type { Bytes } from '../bytes.js';
import { NoObjects } from '../errors.js';

// Compact JSON is one line of any length, so a line is handed over in parts once it is longer than this.
const LONGEST_HELD = 64 * 1024;
// eslint-disable-next-line no-control-regex -- the colours of a terminal capture
const NOT_CONTENT = /\r(?=\n)|^\ufeff|\u001b\[[\d;]*m/gm;

export async function* decoded(name: string, source: Bytes): AsyncGenerator<string> {
  const { head, bytes } = await peek(source);
  const decoder = new TextDecoder(encodingOf(head));
  for await (const chunk of bytes) {
    const text = decoder.decode(chunk, { stream: true });
    if (text.includes('\0')) throw new NoObjects(name, 'is neither text nor a gzip, tar or zip file');
    yield text;
  }
  yield decoder.decode();
}

/** Cuts text into lines, each with its line feed. */
export class Lines {
  #held = '';
  #number = 1;
  #startsLine = true;

  constructor(private readonly onLine: (text: string, number: number, startsLine: boolean) => void) {}

  write(chunk: string): void {
    const text = this.#held + chunk;
    const lastBreak = text.lastIndexOf('\n') + 1;
    // One character stays, since it may be the first half of CRLF.
    const end = text.length - lastBreak > LONGEST_HELD ? text.length - 1 : lastBreak;
    this.#held = text.slice(end);
    this.#handOver(text.slice(0, end));
  }

  /** True if the last line had no line break. */
  end(): boolean {
    this.#handOver(this.#held);
    return this.#held.trim() !== '';
  }

  #handOver(block: string): void {
    const isClean = !block.includes('\r') && !block.includes('\ufeff') && !block.includes('\u001b');
    const text = isClean ? block : block.replace(NOT_CONTENT, '').replaceAll('\r', '\n');
    for (let from = 0; from < text.length;) {
      const next = text.indexOf('\n', from) + 1;
      this.onLine(text.slice(from, next || text.length), this.#number, this.#startsLine);
      this.#startsLine = next > 0;
      if (next === 0) return;
      this.#number++;
      from = next;
    }
  }
}
