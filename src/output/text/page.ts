import Table from 'cli-table3';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import type { Severity } from '../../diagnosis/report.js';
import type { RenderOptions } from '../index.js';
import { SIGNS } from '../wording.js';

const CODES = {
  bold: [1, 22],
  dim: [2, 22],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  cyan: [36, 39],
} as const;
export type Style = keyof typeof CODES;

// Output gets pasted into chat, so a word and a sign always carry what the colour says.
export const MARKS: Record<Severity | 'ok' | 'unknown', readonly [sign: string, style: Style]> = {
  critical: [SIGNS.critical, 'red'],
  warning: [SIGNS.warning, 'yellow'],
  info: [SIGNS.info, 'cyan'],
  ok: [SIGNS.ok, 'green'],
  unknown: [SIGNS.unknown, 'dim'],
};

const GUTTER = 2;
const BORDER_PARTS = ['top', 'bottom', 'left', 'right', 'mid'].flatMap((side) =>
  ['', '-mid', '-left', '-right'].map((corner) => `${side}${corner}`),
);
const BORDERLESS = { ...Object.fromEntries(BORDER_PARTS.map((part) => [part, ''])), middle: ' '.repeat(GUTTER) };
// cli-table3 lays out in time quadratic in the rows.
const ROWS_AT_ONCE = 25;

const isAscii = (text: string) => /^[ -~]*$/.test(text);
const widthOf = (text: string) => (isAscii(text) ? text.length : stringWidth(text));

function wrap(text: string, width: number): string[] {
  if (widthOf(text) <= width) return [text];
  return wrapAnsi(text, width, { hard: true }).split('\n');
}

/** Lines of terminal output, wrapped and coloured to suit. */
export class Page {
  readonly #lines: string[] = [];

  constructor(readonly options: RenderOptions) {}

  paint(text: string, ...styles: Style[]): string {
    if (!this.options.color) return text;
    return styles.reduce((painted, style) => `\u001b[${CODES[style][0]}m${painted}\u001b[${CODES[style][1]}m`, text);
  }

  /** Never wrapped: for commands, which must paste. */
  line(text: string): void {
    this.#lines.push(text.trimEnd());
  }

  gap(): void {
    if (this.#lines.at(-1)) this.#lines.push('');
  }

  /** Wraps text after a lead; later lines hang under the text, or at `hang`. */
  paragraph(lead: string, text: string, { hang = widthOf(lead), style }: { hang?: number; style?: Style } = {}): void {
    const room = (indent: number) => Math.max(20, this.options.width - indent);
    const [first = '', ...others] = wrap(text, room(widthOf(lead)));
    const rest =
      others.length > 0 && hang !== widthOf(lead) ? wrap(text.slice(first.length).trimStart(), room(hang)) : others;
    const paint = (line: string) => (style ? this.paint(line, style) : line);
    this.line(lead + paint(first));
    for (const line of rest) this.line(' '.repeat(hang) + paint(line));
  }

  /** Names are never cut: where the page is too narrow, columns are dropped from the right. */
  table(indent: string, headings: readonly string[], rows: readonly (readonly string[])[]): void {
    const widths = headings.map((heading, column) =>
      rows.reduce((widest, row) => Math.max(widest, widthOf(row[column] ?? '')), heading.length),
    );
    const colWidths = this.#fit(widths, this.options.width - indent.length);
    const all = [headings.map((heading) => this.paint(heading.toUpperCase(), 'dim')), ...rows];
    for (let start = 0; start < all.length; start += ROWS_AT_ONCE) {
      const style = { head: [], border: [], 'padding-left': 0, 'padding-right': 0, compact: true };
      const table = new Table({ chars: BORDERLESS, style, colWidths: [...colWidths] });
      table.push(
        ...all.slice(start, start + ROWS_AT_ONCE).map((row) => colWidths.map((_, column) => row[column] ?? '')),
      );
      for (const line of table.toString().split('\n')) this.line(indent + line);
    }
  }

  #fit(widths: readonly number[], room: number): number[] {
    if (this.options.verbose) return [...widths];
    const fitted: number[] = [];
    let left = room;
    for (const [column, width] of widths.entries()) {
      const isName = column < 2;
      if (!isName && left < Math.min(width, 12)) break;
      fitted.push(isName ? width : Math.min(width, left));
      left -= width + GUTTER;
    }
    return fitted;
  }

  toString(): string {
    return `${this.#lines.join('\n').trimEnd()}\n`;
  }
}
