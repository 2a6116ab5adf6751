import { distance } from 'fastest-levenshtein';
import { compareText, unique } from './collections.js';

/** `1 release`, `3 releases`. */
export const count = (n: number, singular: string, plural = `${singular}s`): string =>
  `${n} ${n === 1 ? singular : plural}`;

/** `a, b and c`, or `a, b, c and 7 more` past the limit. */
export function listOf(items: readonly string[], limit = 5): string {
  const shown = items.length > limit + 1 ? [...items.slice(0, limit), `${items.length - limit} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : (shown[0] ?? '');
}

export const shorten = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;

const GAP = ' … ';

/** Keeps both ends of a message, and more of the last: an error begins with what was tried, and ends with its cause. */
export function shortenMiddle(text: string, length: number): string {
  if (text.length <= length) return text;
  const room = Math.max(0, length - GAP.length);
  const head = Math.floor(room * 0.45);
  // Each end gives up a word that the cut would split, unless that word is long.
  const start = text.slice(0, head).replace(/\s\S{0,15}$|[\ud800-\udbff]$/, '');
  const end = text.slice(text.length - (room - head)).replace(/^\S{0,15}\s|^[\udc00-\udfff]/, '');
  return `${start}${GAP}${end}`;
}

// errors.Join puts a line break between errors, multierror an asterisk, Kubernetes a comma and kubelet a semicolon.
const BETWEEN_ERRORS =
  /\n\s*(?:[*-] )?|\s\* (?=\w)|; (?=\w)|(?<=\S), (?=(?:failed|unable|cannot|error) |[\w.[\]]+: )| && /;
const LEAST_FOR_AN_ERROR = 100;

/** Shortens a message that may join several errors, so that each keeps its beginning and its cause. */
export function shortenMessage(text: string, length: number): string {
  if (text.length <= length) return text;
  const errors = unique(
    text
      .split(BETWEEN_ERRORS)
      .map((error) => error.trim())
      .filter(Boolean),
  );
  const most = Math.floor(length / LEAST_FOR_AN_ERROR);
  if (errors.length < 2 || most < 2) return shortenMiddle(text, length);
  const left = errors.length - most + 1;
  const shown = left > 1 ? [...errors.slice(0, most - 2), `… ${left} more`, ...errors.slice(-1)] : errors;
  // Short errors stay whole, and the long ones share the rest.
  let room = length - 2 * (shown.length - 1);
  const sizes = shown.map((error) => error.length).sort((a, b) => b - a);
  while (sizes.length > 1 && (sizes.at(-1) ?? 0) <= room / sizes.length) room -= sizes.pop() ?? 0;
  return shown.map((error) => shortenMiddle(error, Math.floor(room / sizes.length))).join('; ');
}

// Controls, line and paragraph separators, lone surrogates, and the marks that reorder text.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;

/** One line that cannot move a cursor, colour a terminal or reverse its neighbours. */
export const printable = (text: string): string =>
  /^[ -~]*$/.test(text) ? text : text.replace(UNPRINTABLE, (character) => (/\s/.test(character) ? ' ' : '\ufffd'));

function editsBetween(a: string, b: string): number {
  const edits = distance(a, b);
  const lettersOf = (word: string) => [...word].sort().join('');
  // Two swapped letters are one slip.
  return edits === 2 && lettersOf(a) === lettersOf(b) ? 1 : edits;
}

/** The candidates that a mistyped word most likely meant, closest first. */
export function nearest(word: string, candidates: Iterable<string>, limit = 3): string[] {
  const typed = word.toLowerCase();
  return unique(candidates)
    .map((candidate) => ({ candidate, edits: editsBetween(typed, candidate.toLowerCase()) }))
    .filter(
      ({ candidate, edits }) =>
        edits <= Math.max(typed.length > 3 ? 2 : 1, typed.length / 3) || candidate.toLowerCase().includes(typed),
    )
    .sort((a, b) => a.edits - b.edits || compareText(a.candidate, b.candidate))
    .slice(0, limit)
    .map(({ candidate }) => candidate);
}

export function didYouMean(word: string, candidates: Iterable<string>): string | undefined {
  const near = nearest(word, candidates);
  return near.length > 0 ? `Did you mean ${near.join(' or ')}?` : undefined;
}
