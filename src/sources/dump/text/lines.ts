// Compact JSON is one line of any length, so a line is handed over in parts once it is longer than this.
const LONGEST_HELD = 64 * 1024;
// A terminal's colours, modes and window title, and what Windows adds.
const NOT_CONTENT =
  // eslint-disable-next-line no-control-regex -- these are the escape sequences
  /\r{1,2}(?=\n)|^\ufeff|\u001b(?:\[[0-?]*[@-~]|\][^\u0007\u001b\n]*(?:\u0007|\u001b\\)|[()]\w|[=>])/gm;
// Mail and chat programs make spaces unbreakable. Only those before a value are sure not to be content.
const LEAD = /^[> \u00a0-]*(?:"?[\w./-]+"?:\u00a0)?/gm;
const SPACE = /\s*/y;

export function breaksIn(text: string): number {
  let breaks = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) breaks++;
  return breaks;
}

function cleaned(block: string): string {
  const isClean = !block.includes('\r') && !block.includes('\ufeff') && !block.includes('\u001b');
  const text = isClean ? block : block.replace(NOT_CONTENT, '').replaceAll('\r', '\n');
  return text.includes('\u00a0') ? text.replace(LEAD, (lead) => lead.replaceAll('\u00a0', ' ')) : text;
}

/** Cuts text into lines, each with its line feed. Blank lines in a row come as one, so that millions cost little. */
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
    const text = cleaned(block);
    for (let from = 0; from < text.length;) {
      SPACE.lastIndex = from;
      SPACE.test(text);
      const lineEnd = text.indexOf('\n', from) + 1;
      const isBlank = this.#startsLine && lineEnd > 0 && SPACE.lastIndex >= lineEnd;
      const next = isBlank ? text.lastIndexOf('\n', SPACE.lastIndex - 1) + 1 : lineEnd;
      const part = text.slice(from, next || text.length);
      this.onLine(part, this.#number, this.#startsLine);
      this.#startsLine = next > 0;
      if (next === 0) return;
      this.#number += isBlank ? breaksIn(part) : 1;
      from = next;
    }
  }
}
