import Table from 'cli-table3';
import { widthOf } from './page.js';
import type { Page } from './page.js';

const INDENT = '  ';
const GUTTER = 2;
const BORDER_PARTS = ['top', 'bottom', 'left', 'right', 'mid'].flatMap((side) =>
  ['', '-mid', '-left', '-right'].map((corner) => `${side}${corner}`),
);
const BORDERLESS = { ...Object.fromEntries(BORDER_PARTS.map((part) => [part, ''])), middle: ' '.repeat(GUTTER) };
// cli-table3 lays out in time quadratic in the rows.
const ROWS_AT_ONCE = 25;

function fit(widths: readonly number[], room: number): number[] {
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

/** Names are never cut: where the page is too narrow, columns are dropped from the right. */
export function writeTable(page: Page, headings: readonly string[], rows: readonly (readonly string[])[]): void {
  const widths = headings.map((heading, column) =>
    rows.reduce((widest, row) => Math.max(widest, widthOf(row[column] ?? '')), heading.length),
  );
  const colWidths = fit(widths, page.options.verbose ? Infinity : page.options.width - INDENT.length);
  const all = [headings.map((heading) => page.paint(heading.toUpperCase(), 'dim')), ...rows];
  for (let start = 0; start < all.length; start += ROWS_AT_ONCE) {
    const style = { head: [], border: [], 'padding-left': 0, 'padding-right': 0, compact: true };
    const table = new Table({ chars: BORDERLESS, style, colWidths: [...colWidths] });
    table.push(...all.slice(start, start + ROWS_AT_ONCE).map((row) => colWidths.map((_, column) => row[column] ?? '')));
    for (const line of table.toString().split('\n')) page.line(INDENT + line);
  }
}
