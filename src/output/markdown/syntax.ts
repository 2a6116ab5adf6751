import { printable } from '../../support/words.js';

// Markup, and what GitHub makes links of: addresses, mentions, issue and commit references, emoji.
const ACTIVE = /[\\`*_~[\]<>&@#$|]|:.|www\.|gh-\d|(?<![\w-])[\da-f]{7,40}(?![\w-])/i;
const OPENS_BLOCK = /^([-+=]|\d+[.)]$)/;

const fenceFor = (text: string, shortest: number) =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), shortest));

function codeSpan(word: string): string {
  const fence = fenceFor(word, 1);
  return word.includes('`') ? `${fence} ${word} ${fence}` : `${fence}${word}${fence}`;
}

/** Text that stays text. A backslash does not stop GitHub's mentions and links, so doubtful words are set as code. */
export const text = (raw: string): string =>
  printable(raw)
    .trim()
    .split(/\s+/)
    .map((word, index) => {
      if (index === 0 && OPENS_BLOCK.test(word)) return codeSpan(word);
      if (!ACTIVE.test(word)) return word;
      const [, body = word, punctuation = ''] = /^(.+?)([.,;:]?)$/.exec(word) ?? [];
      return `${codeSpan(body)}${punctuation}`;
    })
    .join(' ');

export function codeBlock(lines: readonly string[], language: string, indent = ''): string {
  const fence = fenceFor(lines.join('\n'), 3);
  return [`${fence}${language}`, ...lines.map(printable), fence].map((line) => indent + line).join('\n');
}

export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  // Parsers disagree on an escaped bar inside code in a cell, so a broken bar stands in.
  const line = (cells: readonly string[]) => `| ${cells.map((cell) => text(cell.replaceAll('|', '¦'))).join(' | ')} |`;
  return [line(headings), `|${' --- |'.repeat(headings.length)}`, ...rows.map(line)].join('\n');
}

export const bullets = (lines: readonly string[]): string => lines.map((line) => `- ${text(line)}`).join('\n');
