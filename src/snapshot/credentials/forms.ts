import { NAME } from './assignments.js';
import { quotedAt, spansAfter, until, valueAt } from './extent.js';
import type { Span } from './extent.js';

interface Form {
  /** What comes before the credential. */
  readonly lead: RegExp;
  readonly extent: (text: string, at: number) => Span | undefined;
}

const after = (lead: string, extent: Form['extent'] = valueAt, flags = ''): Form => ({
  lead: new RegExp(lead, `g${flags}`),
  extent,
});
const upTo = (end: RegExp) => (text: string, at: number) => until(end, text, at);

const QUOTE = String.raw`\\{0,7}["']`;
// Between the words of a command, as a shell or as a list of arguments prints it.
const GAP = String.raw`(?:${QUOTE}, ?(?=${QUOTE})| {1,8})`;
const FLAG_START = String.raw`(?<=[ "'[])`;
const option = (program: string, flag: string) =>
  after(String.raw`\b(?:${program})\b[^\n|;]{0,300}?${FLAG_START}(?:${flag})(?![\s-])`);
const END_OF_TOKEN = /[^\w.~+/=:%-]/g;
const NOT_A_WORD = String.raw`(?=[a-z]{0,40}[^a-z\s.,:"\\])`;
const PASSWORD_HASH = String.raw`SCRAM-SHA-256\$|\$(?:2[aby]|[156y]|argon2id?)\$(?=[\w./=$,+]{20})`;
const END_OF_COOKIE = /[\r\n]|(?<!\\)\\*"(?:, ?\\*"|\}+$)/gm;

const FORMS: readonly Form[] = [
  option('curl', `-[uU]${GAP}?|--(?:proxy-)?user(?:=|${GAP})`),
  option('(?:redis|valkey|keydb)-cli', `-a${GAP}`),
  option(String.raw`mysql\w{0,10}|mariadb(?:-\w{1,10})?`, '-p'),
  option('sshpass', `-p${GAP}?`),
  option('mongo(?:sh|dump|restore)?|(?:docker|podman|registry) login', `-p${GAP}`),
  option('ldap(?:search|add|modify|whoami)', `-w${GAP}`),
  after(
    String.raw`--[a-z.-]{0,30}(?:pass(?:word)?|token|client-secret|(?:secret|api|access)-key)${GAP}(?![\s-]|(?:is|or|and|flag|must|requires) )`,
  ),
  after(String.raw`\b(?:requirepass|masterauth|auth-pass \S{1,64})(?:${GAP}|\t)`),
  after(String.raw`\blogin \S{1,64} password (?!is |for )`),
  after(
    String.raw`\b(?:PASSWORD|password|IDENTIFIED (?:WITH \w{1,40} )?BY|identified (?:with \w{1,40} )?by) (?=E?')`,
    quotedAt,
  ),
  // A variable or header as a pair, in YAML, JSON or Go's syntax.
  after(
    String.raw`\bname(?:${QUOTE})?: ?(?:${QUOTE})?[\w.-]{0,80}?(?:${NAME})(?:${QUOTE})?(?:,|\\+n|\s)\s{0,80}(?:${QUOTE})?value(?:${QUOTE})?: ?`,
    valueAt,
    'i',
  ),
  after(String.raw`<[\w-]{0,40}?(?:${NAME})>(?=[^<\n]{1,500}</)`, upTo(/</g), 'i'),
  after(
    String.raw`\b(?:[Aa]uthorization(?:${QUOTE})?[:=] ?\[?(?:${QUOTE})?(?:[A-Z][\w-]{1,20} |bearer |basic |token )?|Bearer |Basic )${NOT_A_WORD}(?!Bearer|Basic|Forbidden|Unauthorized)(?=[\w.~+/=:%-]{8})(?![A-Z][a-z]+\b[ :])`,
    upTo(END_OF_TOKEN),
  ),
  after(
    String.raw`\bcookie(?:${QUOTE})?: ?(?:\[(?=${QUOTE}))?(?! )`,
    (text, at) => quotedAt(text, at) ?? until(END_OF_COOKIE, text, at),
    'i',
  ),
  after(String.raw`-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----`, upTo(/-----END/g)),
  after(PASSWORD_HASH, upTo(/[\s"'\\]/g)),
  // Parsers quote the part of a password that they stumble over.
  after(String.raw`unknown anchor '`, upTo(/['\n]/g)),
  after(String.raw`invalid port ${QUOTE}:`, upTo(/(?<!\\)\\*" after host|\n/g)),
  after(
    String.raw`parse ${QUOTE}\w{1,20}://[^\s:/"]{0,100}:(?=[^"\n]{1,200}": invalid port)`,
    upTo(/\\?": invalid port/g),
  ),
];

/** Credentials that show what they are. The first group of each is the credential. */
const TOKENS = [
  /(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)/dg,
  /\b((?:AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abprs]-[\w-]{10,})/dg,
  /\b(hv[sbr]\.[\w-]{24,}|AGE-SECRET-KEY-1\w{50,}|LS0tLS1CRUdJTi[\w+/]{40,}={0,2})/dg,
  // A data source without a scheme, as Go's MySQL driver and Oracle's take it.
  /(?<![\w.-])[\w.-]{1,64}:(\S{1,128}?)@(?:tcp|unix)\(/dg,
  /jdbc:oracle:\w{1,8}:\w{1,64}\/(\S{1,128})@/dg,
  // The body of a key whose first line fell outside a log's tail.
  /^(?:\d{4}-\S{6,35} )?[ \t]{0,40}(?=[a-z\d+/]*[A-Z])([A-Za-z\d+/]{60,}={0,2}(?:\r?\n[A-Za-z\d+/=]{1,59}(?=\r?\n-----END))?)$/dgm,
];

const spanOf = ({ indices }: RegExpExecArray): Span => ({ start: indices?.[1]?.[0] ?? 0, end: indices?.[1]?.[1] ?? 0 });

/** The credentials in command lines, statements and headers, and those that have a form of their own. */
export const formsIn = (text: string): Span[] => [
  ...FORMS.flatMap(({ lead, extent }) => spansAfter(lead, text, extent)),
  ...TOKENS.flatMap((token) => [...text.matchAll(token)].map(spanOf)),
];
