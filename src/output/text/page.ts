import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import type { Severity } from '../../diagnosis/report.js';
import type { RenderOptions } from '../options.js';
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

export const RISK_STYLES = { safe: 'green', disruptive: 'yellow', destructive: 'red' } as const;

// Measuring other text starts a Unicode segmenter, which takes longer than the rest of the page.
const isNarrow = (text: string) => /^[ -~·…→◀✖▲•✔│├└─]*$/.test(text);
export const widthOf = (text: string): number => (isNarrow(text) ? text.length : stringWidth(text));

function wrap(text: string, width: number): string[] {
  if (widthOf(text) <= width) return [text];
  if (isNarrow(text)) return text.match(new RegExp(`\\S(.{0,${width - 1}}(?= |$)|\\S{${width - 1}})`, 'g')) ?? [''];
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

  toString(): string {
    return `${this.#lines.join('\n').trimEnd()}\n`;
  }
}
