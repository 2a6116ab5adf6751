import { matchesAt, until } from './extent.js';
import { withoutPathTokens } from './url-paths.js';
import type { OnRemoved } from './url-paths.js';

// JSON may escape a slash, and a URL inside another's query is encoded.
const SEPARATOR = /:\/\/|:\\{1,4}\/\\{1,4}\//g;
const ENCODED_USER = /(%3A%2F%2F)[\w.%+~-]{0,100}?%3A(?!\d{1,5}%2F)([\w.%+~!*'()-]{1,400})%40/gi;
// URLs may follow each other without a space, as in a list of mirrors or behind a proxy's path.
const END_OF_ADDRESS = /[\s"<>`]|(?<!\\)\\+[nt]|[,;|/=(['](?=[a-z][a-z0-9+]{1,15}:\/\/)/g;
const END_OF_QUERY = /[\s"<>`]|(?<!\\)\\+n/g;
// A file's name may hold spaces, and its signature comes after them.
const WORDS_THEN_QUERY = /(?:[ <>][^\s"<>?:]{0,100}){1,12}(?=\?[\w.-]{1,60}=)/y;
const CLOSING_PUNCTUATION = new Set(")]}'.,;:\\");
// In these, a path names an image, a container or a file, and is no link.
const NOT_A_LINK = /(?<=oci|docker|pullable|containerd|cri-o|kubevirt|unix|file|spiffe)/y;
const SECRET_PARAMETER = /sig|token|key|cred|auth|pass|secret|^code$/i;
const LONG_PARAMETER = /^[\w%+/=-]{24,}$/;

const LONGEST_USER = 1000;
const END_OF_USER =
  /[\r\n]|(?<=[\s"',;|/=([][a-z][a-z0-9+]{1,15}):\/\/|"(?:[\s,:}\]]|$)|@[\w.-]+(?::\d+)?(?:\/[^\s?@]*)?\?[\w.-]+=/;
const HOST = /^(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?/i;

/** How many characters are the user and password, with their @. Programs print a password unescaped, as it was given. */
function userLength(ahead: string): number {
  const stop = END_OF_USER.exec(ahead);
  const reach = ahead.slice(0, stop ? stop.index + Number(stop[0].startsWith('@')) : undefined);
  const signs = [...reach.matchAll(/@(?!sha\d+:)/g)].map(({ index }) => index + 1);
  const [, name = '', colon, port] = /^([^\s/:?#"]*)(?:(:)(\d+(?![^\s/?#",;)':.]))?)?/.exec(reach) ?? [];
  const endOfWord = (from: number) => from + ahead.slice(from).search(/\s|$/);
  if (!colon || name.startsWith('[')) return signs.findLast((at) => at <= name.length) ?? 0;
  // After a host and its port, an @ belongs to the path or to the sentence.
  if (port && /^localhost$|^[^@]*\.[^@]*$/.test(name)) return 0;
  const isFirm = (at: number) => /^(?:[\w.-]+|\[[\da-f:]+\])(?::\d|\/)/i.test(ahead.slice(at));
  const [first = Infinity] = signs;
  if (port && first > endOfWord(0) && !signs.some(isFirm)) return 0;
  const inWord = endOfWord(first);
  const chosen = signs.findLast((at) => at <= inWord) ?? 0;
  const rest = ahead.slice(chosen, inWord);
  // A space in the password, or a sentence that goes on to an e-mail address?
  const isHost = /^[)\]}'".,;:\\]*$|^[/?]/.test(rest.replace(HOST, '')) && HOST.test(rest);
  return Math.max(chosen, (isHost ? signs.findLast(isFirm) : signs.at(-1)) ?? 0);
}

function noteQuery(query: string, onRemoved: OnRemoved): void {
  for (const parameter of query.split(/[&#]|\\u0026/)) {
    const equals = parameter.indexOf('=');
    const value = parameter.slice(equals + 1);
    if (SECRET_PARAMETER.test(parameter.slice(0, Math.max(0, equals))) || LONG_PARAMETER.test(value)) onRemoved(value);
  }
}

function beforePunctuation(text: string, start: number, end: number): number {
  while (end > start && CLOSING_PUNCTUATION.has(text.charAt(end - 1))) end--;
  return end;
}

/** The host and path that begin at `start`, and where the query after them ends. */
function addressAt(text: string, start: number, onRemoved?: OnRemoved): { address: string; end: number } {
  let { end } = until(END_OF_ADDRESS, text, start);
  const word = text.slice(start, end);
  let query = word.search(/[?#]/);
  if (query < 0 && word.includes('/') && !/[:,;]$/.test(word) && matchesAt(WORDS_THEN_QUERY, text, end))
    query = WORDS_THEN_QUERY.lastIndex - start;
  if (query >= 0) ({ end } = until(END_OF_QUERY, text, start + query));
  end = beforePunctuation(text, start, end);
  if (query < 0) return { address: text.slice(start, end), end };
  if (onRemoved) noteQuery(text.slice(start + query + 1, end), onRemoved);
  return { address: text.slice(start, start + query), end };
}

const inBothSpellings = (onRemoved: OnRemoved) => (credential: string) => {
  onRemoved(credential);
  onRemoved(
    credential.replace(/(?:%[\da-f]{2})+/gi, (codes) => Buffer.from(codes.replaceAll('%', ''), 'hex').toString()),
  );
};

/** Removes from every URL in a text its user and password, the tokens in its path, its query and its fragment. */
export function scrubUrls(text: string, report?: OnRemoved): string {
  if (!/:\/\/|:\\+\/|%3A%2F/i.test(text)) return text;
  const onRemoved = report && inBothSpellings(report);
  let result = '';
  let copied = 0;
  for (const { index, 0: separator } of text.matchAll(SEPARATOR)) {
    if (index < copied) continue;
    const start = index + separator.length;
    const ahead = text.slice(start, start + LONGEST_USER);
    const skipped = ahead.includes('@') ? userLength(ahead) : 0;
    // Without a colon, the user's name is a token.
    if (skipped > 0) onRemoved?.(ahead.slice(0, skipped - 1).replace(/^[^:]*:/, ''));
    const { address, end } = addressAt(text, start + skipped, onRemoved);
    result += text.slice(copied, start);
    result += matchesAt(NOT_A_LINK, text, index) ? address : withoutPathTokens(address, onRemoved);
    copied = end;
  }
  return (result + text.slice(copied)).replace(ENCODED_USER, '$1');
}
