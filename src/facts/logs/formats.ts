import { isRecord, present } from '../../support/collections.js';

export type Level = 'info' | 'warning' | 'error' | 'fatal';

/** What one line of a log says, without its time, source position and other bookkeeping. */
export interface Message {
  /** Undefined where the line states none, as with a shell script's output. */
  readonly level?: Level;
  readonly text: string;
}

type Fields = Record<string, unknown>;

const LEVELS: [Level, RegExp][] = [
  ['fatal', /^(f|ftl|fatal|fata|d?panic|crit|critical|emerg?|emergency|alert|60)$/i],
  ['error', /^(e|err|erro|error|severe|50)$/i],
  ['warning', /^(w|wrn|warn|warning|40)$/i],
  ['info', /^(i|d\d?|inf|info|information|dbg|debug?|trace|note|notice|log|system|[123]0)$/i],
];
const levelNamed = (name: unknown) => LEVELS.find(([, names]) => names.test(String(name)))?.[0];

const LEVEL_KEYS = ['level', 'lvl', 'severity', 'levelname', 'log.level', '@level', 'error_severity', 's'];
const MESSAGE_KEYS = ['msg', 'message', '@message', 'MESSAGE', 'event'];
const ERROR_KEYS = ['error', 'err', 'error.message', 'errmsg', 'exception', 'reason', 'detail', 'stderr'];
const BOOKKEEPING =
  /^(@?time(stamp)?|ts?|c|v|id|ctx|pid|pos|hostname|caller|source|logger|logSource|logging_pod|pipe|component|thread.*|stack.*|errorVerbose|error\.\w+|reconcileID|controller\w*|trace_?id|name|namespace)$/i;
const MOST_DETAILS = 4;
const LONGEST_DETAIL = 120;

function firstText(fields: Fields, keys: readonly string[]): string | undefined {
  const texts = keys
    .map((key) => fields[key])
    .map((value) => (isRecord(value) ? (value.message ?? value.errmsg) : value));
  return texts.find((value): value is string => typeof value === 'string' && value !== '' && value !== '<nil>');
}

function fromFields(outer: Fields, lead?: string): Message | undefined {
  // CloudNativePG wraps each of Postgres's records in an info line, and MongoDB keeps its details under attr.
  const fields = isRecord(outer.record) ? outer.record : { ...outer, ...(isRecord(outer.attr) && outer.attr) };
  const message = lead ?? firstText(fields, MESSAGE_KEYS);
  const error = firstText(fields, ERROR_KEYS);
  if (!message && !error) return undefined;
  const details = Object.entries(error || (fields !== outer && !outer.attr) ? {} : fields)
    .filter(([key]) => !BOOKKEEPING.test(key) && !LEVEL_KEYS.includes(key) && !MESSAGE_KEYS.includes(key))
    .flatMap(([key, value]) => (typeof value === 'string' || typeof value === 'number' ? `${key}=${value}` : []))
    .filter((detail) => detail.length <= LONGEST_DETAIL && !detail.endsWith('='))
    .slice(0, MOST_DETAILS);
  const stated = present(LEVEL_KEYS.map((key) => levelNamed(fields[key])))[0];
  const said = error && message?.includes(error) ? message : present([message?.replace(/[.:]$/, ''), error]).join(': ');
  return { level: stated ?? (error ? 'error' : undefined), text: [said, ...details].join(' ') };
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const PAIR = new RegExp(String.raw`(?<=^|\s)([\w.@/-]+)=(${QUOTED}|\S*)`, 'g');
const LEADING_QUOTE = new RegExp(`^${QUOTED}(?= [\\w"]|$)`);

function unquoted(value: string): string {
  const text = value.startsWith('"') ? parsed(value) : value;
  return typeof text === 'string' ? text : value.slice(1, -1);
}

const pairsIn = (text: string): Fields =>
  Object.fromEntries([...text.matchAll(PAIR)].map(([, key = '', value = '']) => [key, unquoted(value)]));

function json(line: string): Message | undefined {
  const fields = line.startsWith('{') && parsed(line);
  return isRecord(fields) ? fromFields(fields) : undefined;
}

const logfmt = (line: string) =>
  /^[\w.]+=/.test(line) && /(^| )(level|lvl|msg)=/.test(line) ? fromFields(pairsIn(line)) : undefined;

function klog(line: string): Message | undefined {
  const [header, letter] = /^([IWEF])\d{4} [\d:.]+ +\d+ [^\]\s]+\] /.exec(line) ?? [];
  if (!header) return undefined;
  const rest = line.slice(header.length);
  const lead = LEADING_QUOTE.exec(rest)?.[0];
  const structured = lead && fromFields(pairsIn(rest.slice(lead.length)), unquoted(lead));
  return { level: levelNamed(letter), text: structured ? structured.text : rest };
}

const DATE = String.raw`(?:\d{4}[-/.]\d\d[-/.]\d\d|\d\d? [A-Z][a-z]{2} \d{4})`;
const TIME = String.raw`\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d| UTC| GMT)?`;
// Redis and NATS put a process id first, and OVN a sequence number after.
const LEADING_TIME = new RegExp(
  String.raw`^(?:\d+:[A-Z] |\[\d+\] )?(?:\[(?:${DATE}[ T_])?${TIME}\]|(?:${DATE}[ T_])?${TIME})(?:\|\d+\|)?[\s:]*`,
);
// A process or thread before the level, and Spring's thread and logger after it.
const PROCESS = /^(?:\[\d+\]|\d+) (?=\[[A-Z]|[A-Z]+:)|(?<=^[A-Z]{4,5}) +\d+ --- \[[^\]]*\] \S+ +(?=: )/;
const LEVEL_WORD =
  /[[<(|] ?([a-z]{3,11}) *[\]>)|]|(?<![\w=/.-])([A-Z]{3,8})(?![\w=/.-])|(?:^|\t)([a-z]{4,7})(?=[:\t])/gi;
const LEVEL_WITHIN = 90;

function levelIn(text: string): Level | undefined {
  for (const [, bracketed, bare, leading] of text.slice(0, LEVEL_WITHIN).matchAll(LEVEL_WORD)) {
    const level = levelNamed(bracketed ?? leading ?? (bare === bare?.toUpperCase() ? bare : undefined));
    if (level) return level;
  }
  return levelNamed(/^([a-z]{4,7})[:\t]/i.exec(text)?.[1]);
}

function plain(line: string): Message {
  const text = line.replace(LEADING_TIME, '').replace(PROCESS, '');
  // Redis marks a line's level with one character.
  const level = /^\d+:[A-Z] /.test(line) ? (text.startsWith('#') ? 'warning' : 'info') : levelIn(text);
  // zap's console format ends in its fields as JSON.
  const at = text.indexOf('\t{');
  const fields = at > 0 && parsed(text.slice(at + 1));
  const structured = isRecord(fields) && fromFields(fields, text.slice(text.lastIndexOf('\t', at - 1) + 1, at));
  return { level, text: structured ? structured.text : text };
}

/** Reads a line of JSON, klog, logfmt or plain text. */
export const messageIn = (line: string): Message => json(line) ?? klog(line) ?? logfmt(line) ?? plain(line);
