import { isOrdinary, scrubCredentials } from './credentials.js';
import { REDACTED } from './urls.js';

const NAME = [
  'passw(?:or)?d|passphrase|pwd|(?<!by|com|sur|tres|proxy_)pass|(?<![a-z])(?:pw|auth)|masterauth',
  'token|secret|credentials?|key-data|secret_key_base|[a-z0-9]_key|(?:api|access|secret|private|signing)-?key',
].join('|');
// In a JSON log, the quotes inside a message are escaped.
const QUOTED = String.raw`\\"(?:[^"\\\n]|\\\\\\?.|\\[^"\\\n])*\\"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'(?!\w)`;
// It ends at a space, or at the quote that closes the message around it.
const BARE = String.raw`(?:(?!\\?["'](?:,\\?["' ]|[}\]]+(?:[,\s]|$)|\s|$))\S)+`;
const VALUE = `(${QUOTED}|${BARE})`;
const LINE_START = String.raw`^(?:\d{4}-\S{6,35} )?[ \t+-]{0,40}(?:export |declare -x )?[\w.-]{0,80}?`;

// A line of `env` or of a configuration file: the value may hold anything.
const WHOLE_LINE = new RegExp(String.raw`(${LINE_START}(?:${NAME})(?:=| = |:[ \t]+))(\S.*)$`, 'gim');
const ASSIGNED = new RegExp(String.raw`((?:${NAME})(\\?["']?)(?:=>? ?| =>? |:[ \t]*(?![[{\s])))${VALUE}`, 'gi');

const after = (lead: string) => new RegExp(`(${lead})${VALUE}`, 'g');
const option = (program: string, flag: string) => after(String.raw`\b(?:${program})\b[^\n|;]{0,300}? (?:${flag})`);
const COMMANDS = [
  option('curl', '-u ?|-U ?|--(?:proxy-)?user[ =]'),
  option('(?:redis|valkey|keydb)-cli', '-a |--pass '),
  option('mysql\\w*|mariadb(?:-\\w+)?', '-p'),
  option('sshpass|mongo(?:sh|dump|restore)?|(?:docker|helm registry) login', '-p '),
  after(String.raw`\b(?:requirepass|masterauth|auth-pass \S{1,64})[ \t]+`),
  after(String.raw`\b[Cc]ookie\\?"?: ?\[?(?=\\?")`),
  after(String.raw`--[a-z-]{0,30}(?:password|token|secret-key) (?!-)`),
];

// The first group of each stays.
const FORMS = [
  /(\bcookie: ?(?!\[?\\?"| ))(?:(?!","|"\}$).)+/gim,
  /(\b)(?:(?:AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abprs]-[\w-]{10,})/g,
  // The body of a key whose first line fell outside the tail.
  /(^(?:\d{4}-\S{6,35} )?[ \t]{0,40})(?=[a-z\d+/]*[A-Z])[A-Za-z\d+/]{60,}={0,2}$/gm,
];

const NO_SECRET = /^(true|false|null|none|nil|<nil>|YES|NO|\*+|\[redacted\])[),.;]*$/i;
const FAILURE =
  /^(timeout|required|empty|missing|invalid|incorrect|expired|forbidden|unauthorized|denied|failed|error|EOF)\b/i;
const PATH = /^\/(?:[a-z][a-z.-]*\/)+[\w./-]*[:,]?$/;
const OBJECT_NAME = /^[a-z]{2,}[-/.][a-z0-9./-]+[:,]?$/;

const quoteOf = (value: string) => /^(\\?["']).*\1$/s.exec(value)?.[1] ?? '';

function hidden(lead: string, value: string): string {
  const mark = quoteOf(value);
  const bare = value.slice(mark.length, value.length - mark.length);
  return !bare || NO_SECRET.test(bare) || PATH.test(bare) ? lead + value : `${lead}${mark}${REDACTED}${mark}`;
}

/** "cannot get secret: context deadline exceeded" assigns nothing. */
function isProse(lead: string, value: string, rest: string): boolean {
  if (!/\w: $/.test(lead)) return false;
  if (FAILURE.test(value) || (/^(secret|credentials?)/i.test(lead) && OBJECT_NAME.test(value))) return true;
  return isOrdinary(value.replace(/[.,:]$/, '')) && /^ \S/.test(rest);
}

function withoutAssigned(whole: string, lead: string, _: string, value: string, at: number, text: string): string {
  const end = at + whole.length;
  return isProse(lead, value, text.slice(end, end + 2)) ? whole : hidden(lead, value);
}

function withoutRestOfLine(whole: string, lead: string, value: string): string {
  // Further pairs, or a sentence, are left to the narrower rule.
  const isMore = /\s[\w.-]+=/.test(value) || (lead.endsWith(': ') && /^[a-z]+:? [a-z]+\b/i.test(value));
  return isMore || /^[|>]-?$/.test(value) ? whole : hidden(lead, value);
}

/**
 * Stricter than for messages: programs print their environment, their configuration and their command lines, and
 * no check depends on a log's exact words.
 */
export function scrubLogCredentials(log: string): string {
  const assigned = log.replace(WHOLE_LINE, withoutRestOfLine).replace(ASSIGNED, withoutAssigned);
  const commands = COMMANDS.reduce(
    (text, form) => text.replace(form, (_, lead: string, value: string) => hidden(lead, value)),
    assigned,
  );
  return scrubCredentials(FORMS.reduce((text, form) => text.replace(form, `$1${REDACTED}`), commands));
}
