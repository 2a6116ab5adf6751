const BY_REASON: readonly [RegExp, string][] = [
  [/tab char/, 'the line is indented with a tab'],
  [/duplicated/, 'the line repeats a field'],
  [/quoted scalar/, 'a quotation mark before it is never closed'],
  [/flow collection/, 'a bracket or a comma is missing'],
  [/alias|tag|anchor/, 'a value that begins with *, & or ! needs quotation marks'],
  [/non-printable|JSON character/, 'it holds a control character'],
];
// The parser notices these only on a later line.
const BY_TEXT: readonly [RegExp, string][] = [
  [/^(?:```|~~~)/m, 'it holds a Markdown fence'],
  [/(?:^ *|:)\u00a0/m, 'it holds no-break spaces, as text copied from a web page does'],
  [/^ *\/\//m, 'it holds a // comment'],
];

/** Why a text is not YAML, as a clause. The parser's `reason` is jargon, and may quote an unquoted password. */
export function whyNotYaml(reason: string, text: string): string {
  const known = BY_REASON.find(([pattern]) => pattern.test(reason)) ?? BY_TEXT.find(([pattern]) => pattern.test(text));
  return known?.[1] ?? 'the line does not fit those around it, as after wrapping or editing';
}
