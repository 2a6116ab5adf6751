/** Where a value begins and ends in a text. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

// Each level of JSON around a message adds backslashes to its quotes. Python marks bytes, and Postgres escapes.
const OPENING = /[bE]?(\\{0,7})(["'`])/y;
const QUOTE_OR_BREAK = /(?<!\\)(\\*)(["'`])|\n/g;
// An apostrophe inside a value is doubled, or not escaped at all.
const AFTER_APOSTROPHE = /$|[\s;,)\]}]|[:.](?:\s|$)|\\*"(?!')|\\+n/y;
// A space, an escaped line break before the next pair, or the quote that closes the message around it.
const END_OF_WORD =
  /\s|(?<!\\)\\+[nr](?=[\w .-]{1,80}[=:]|\\*"|\\+n|$)|(?<!\\)\\*["'](?=, ?\\*["']|, |[}\]]{1,8}(?:[,\s]|\\*"|$)|:?\s|$)/g;
const END_OF_LINE = /[\r\n]/g;

function searchFrom(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

export const matchesAt = (pattern: RegExp, text: string, at: number): boolean => searchFrom(pattern, text, at) !== null;

/** From `start` to where a global pattern next matches. */
export const until = (pattern: RegExp, text: string, start: number): Span => ({
  start,
  end: searchFrom(pattern, text, start)?.index ?? text.length,
});

export const restOfLine = (text: string, at: number): Span => until(END_OF_LINE, text, at);

/** What stands between the quote at `at` and its partner. A line that was cut short has none. */
export function quotedAt(text: string, at: number): Span | undefined {
  const [opening, escape = '', mark] = searchFrom(OPENING, text, at) ?? [];
  if (!opening) return undefined;
  const start = at + opening.length;
  for (let found = searchFrom(QUOTE_OR_BREAK, text, start); found; found = QUOTE_OR_BREAK.exec(text)) {
    const [whole, slashes = '', quote] = found;
    if (!quote) return { start, end: found.index };
    if (quote !== mark) continue;
    const after = found.index + whole.length;
    if (mark !== '"') {
      if (text[after] === "'") QUOTE_OR_BREAK.lastIndex++;
      else if (mark === '`' || matchesAt(AFTER_APOSTROPHE, text, after)) return { start, end: after - 1 };
    } else if (slashes.length < escape.length) return { start, end: found.index };
    else if (slashes.length % (2 * escape.length + 2) === escape.length)
      return { start, end: after - 1 - escape.length };
  }
  return { start, end: text.length };
}

export const wordAt = (text: string, at: number): Span => until(END_OF_WORD, text, at);

export const valueAt = (text: string, at: number): Span => quotedAt(text, at) ?? wordAt(text, at);

/** Visits the matches of a global pattern, and goes on after what each found, so that nothing is read twice. */
export function spansAfter(
  lead: RegExp,
  text: string,
  extent: (text: string, at: number, lead: RegExpExecArray) => Span | undefined,
): Span[] {
  const spans: Span[] = [];
  for (let at = 0, found; (found = searchFrom(lead, text, at));) {
    const after = found.index + found[0].length;
    const span = extent(text, after, found);
    if (span) spans.push(span);
    at = Math.max(span?.end ?? 0, after, found.index + 1);
  }
  return spans;
}
