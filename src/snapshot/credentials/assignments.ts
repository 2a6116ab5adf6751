import { matchesAt, quotedAt, restOfLine, spansAfter, wordAt } from './extent.js';
import type { Span } from './extent.js';
import { isOrdinary } from './words.js';

/** How the name of a credential ends. */
export const NAME = [
  'passw(?:or)?ds?|passphrase|pwd|(?<!by|com|sur|tres|proxy_|ask)pass|(?<![a-z])(?:pw|auth)|masterauth',
  'token|(?<!existing|pull|tls)secret|credentials?|key-?data|secret_key_base|signature(?==)|(?<=[?&])(?:sig|key)(?==)|unseal key \\d{1,2}',
  '(?<=[a-z0-9])(?<!public|primary|foreign|cache|sort|partition|topology|routing|label|object)_key',
  '(?:api|access|secret|private|signing|encryption|master|account|license)(?:-?key| key(?=:))',
].join('|');

const ASSIGNMENT = new RegExp(String.raw`(${NAME})(\\{0,7}["'])?( ?=> ?| = |=| ?:(?:[ \t]|\\+t){0,80})`, 'gi');
// A line of `env` or of a configuration file.
const STARTS_LINE = /(?<=(?:^|\n)(?:\d{4}-\S{6,35} )?[ \t+>-]{0,40}(?:export |declare -x )?[\w.-]{0,80})/y;
// Go prints a map or a struct without quotes or spaces. So is an image's tag, a port or a service account written.
const STARTS_FIELD = /(?<=(?:^|[\s{[,])[\w-]{0,40})/y;
const TAG_OR_PORT = /(?:v?\d[\d.]{0,12}|latest|\/\/)(?![\w])|\/\//y;
const STRUCTURE = /\{\s{0,80}(?:\\*["']|\}|\w{1,40}:|$)|\[\s{0,80}(?:[{\]]|$)|map\[|&\w{1,60}\{/my;
const BLOCK = /[|>][+-]?\r?\n/y;
const BLOCK_LINE = /(?:\d{4}-\S{6,35} )?( *)(?=\S)/y;
const REJECTED = /(?:Invalid|Unsupported) value: /y;

const FAILURE =
  /^(timeout|required|empty|missing|invalid|incorrect|expired|forbidden|unauthorized|denied|failed|error|EOF|i\/o|password|username)\b/i;
const OBJECT_NAME = /^[a-z]{2,}[-/.][a-z0-9./-]+[:,]?$/;
// A Secret's name follows these more often than its content.
const NAMES_OBJECT = /^(secret|credentials?|auth|secret key)$/i;
const LONGEST_WORD = 300;

/** "cannot get token: context deadline exceeded" assigns nothing. */
function isProse(name: string, ahead: string): boolean {
  const [word = ''] = ahead.split(/[\s"\\]/, 1);
  const isPlain = isOrdinary(word.replace(/[.,:]$/, ''));
  if (FAILURE.test(word) || (NAMES_OBJECT.test(name) && (isPlain || OBJECT_NAME.test(word)))) return true;
  return /^(?:\d{1,3}|[a-z]+|x509|oauth2|http2)[:,]? \S/.test(ahead) || (isPlain && /^\S+ \S/.test(ahead));
}

/** The lines below `key: |` that are indented as far as the first. */
function blockAt(text: string, at: number): Span | undefined {
  const indentAt = (line: number) => {
    BLOCK_LINE.lastIndex = line;
    return BLOCK_LINE.exec(text)?.[1]?.length ?? 0;
  };
  let line = text.indexOf('\n', at) + 1;
  const indent = indentAt(line);
  if (indent === 0) return undefined;
  const start = BLOCK_LINE.lastIndex;
  let end = start;
  for (; line > 0 && indentAt(line) >= indent; line = text.indexOf('\n', end) + 1) ({ end } = restOfLine(text, line));
  return { start, end };
}

function assignedAt(text: string, at: number, lead: RegExpExecArray): Span | undefined {
  const [, name = '', closing, sign = ''] = lead;
  if (matchesAt(BLOCK, text, at)) return blockAt(text, at);
  if (matchesAt(STRUCTURE, text, at)) return undefined;
  if (matchesAt(REJECTED, text, at)) return quotedAt(text, REJECTED.lastIndex);
  const quoted = quotedAt(text, at) ?? (text[at] === '[' ? quotedAt(text, at + 1) : undefined);
  if (quoted)
    return sign === ': ' && /^\\*" not found/.test(text.slice(quoted.end, quoted.end + 20)) ? undefined : quoted;
  if (sign.endsWith(': ') && isProse(name, text.slice(at, at + LONGEST_WORD))) return undefined;
  const isTight = sign === ':' && !closing;
  if (isTight && (!matchesAt(STARTS_FIELD, text, lead.index) || matchesAt(TAG_OR_PORT, text, at))) return undefined;
  if (closing || isTight || !matchesAt(STARTS_LINE, text, lead.index)) return wordAt(text, at);
  // The value may hold anything, unless more pairs or an error follow it.
  const line = restOfLine(text, at);
  const more = /^[A-Z_]+$/.test(name) ? /\s[A-Z][A-Z\d_]{2,}=/ : /\s[a-z][\w.-]+=|: (?:[A-Za-z][a-z]+|\d{3})\b/;
  return more.test(text.slice(line.start, line.end)) ? wordAt(text, at) : line;
}

/** The values that a text gives to names such as `password`. */
export const assignedIn = (text: string): Span[] => spansAfter(ASSIGNMENT, text, assignedAt);
