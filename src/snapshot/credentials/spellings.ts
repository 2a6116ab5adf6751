import { looksRandom } from './words.js';

/** Longer values are documents, which are searched for by their lines and words. */
const LONGEST_PASSWORD = 200;
const MOST_MARKS = 12;
const FRAGMENT = 10;

const inJson = (value: string) => JSON.stringify(value).slice(1, -1);
const hexOf = (sign: string) => sign.charCodeAt(0).toString(16);
const isPassword = (value: string) => value.length <= LONGEST_PASSWORD && !value.includes('\n');

/** What stays the same in base64 wherever the value stands in the encoded text, as in `user:password`. */
function inBase64(value: string): string[] {
  return [0, 1, 2].flatMap((shift) => {
    const bytes = Buffer.from(' '.repeat(shift) + value);
    const core = (encoding: BufferEncoding) =>
      bytes.toString(encoding).slice(Math.ceil((shift * 4) / 3), Math.floor((bytes.length * 4) / 3));
    return [core('base64'), core('base64url')];
  });
}

/** A value as JSON, URLs, SQL, YAML, a shell, HTML and base64 write it. */
export function spellingsOf(value: string): Set<string> {
  const inUrl = encodeURIComponent(Buffer.from(value).toString());
  const common = [value, inJson(value), inUrl, Buffer.from(value).toString('base64')];
  if (!isPassword(value)) return new Set(common);
  const inGoJson = inJson(value).replace(/[<>&]/g, (sign) => `\\u00${hexOf(sign)}`);
  const inGoUrl = inUrl.replace(/[!'()*]/g, (sign) => `%${hexOf(sign).toUpperCase()}`);
  const entities: Record<string, string> = { '<': '&lt;', '>': '&gt;', '&': '&amp;', '"': '&#34;', "'": '&#39;' };
  return new Set([
    ...common,
    ...[inGoJson, inJson(inGoJson), inJson(inJson(value))],
    ...[inGoUrl, inGoUrl.replaceAll('%20', '+'), inGoUrl.replace(/%(?:2[46BC]|3[BD])/g, decodeURIComponent)],
    ...[inUrl.replace(/%\w\w/g, (code) => code.toLowerCase()), encodeURIComponent(inUrl)],
    ...["''", String.raw`'\''`, String.raw`\'`].map((apostrophe) => value.replaceAll("'", apostrophe)),
    value.replace(/[<>&"']/g, (sign) => entities[sign] ?? sign),
    ...inBase64(value),
  ]);
}

/** What a parser that stops at a punctuation mark quotes: the text before it, after it, or up to the next. */
export function partsOf(value: string): Set<string> {
  if (!isPassword(value)) return new Set();
  const marks = [...value.matchAll(/[^a-z\d_.-]/gi)].slice(0, MOST_MARKS);
  const sides = marks.flatMap(({ index }) => [value.slice(0, index), value.slice(index + 1)]);
  return new Set([...sides, ...value.split(/[^\w.-]/), ...value.split(/\W/)]);
}

/** Every stretch of a generated value, since a message may be cut anywhere. */
export function fragmentsOf(value: string): string[] {
  if (!isPassword(value)) return [];
  return (value.match(/[a-z\d]+/gi) ?? [])
    .flatMap((run) => Array.from({ length: run.length - FRAGMENT + 1 }, (_, at) => run.slice(at, at + FRAGMENT)))
    .filter(looksRandom);
}
