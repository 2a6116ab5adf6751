import { parseISO } from 'date-fns/parseISO';
import picomatch from 'picomatch';
import type { Check } from '../checks/check.js';
import type { IgnoreRule } from '../diagnosis/settings.js';
import { messageOf } from '../support/errors.js';
import { formatTime } from '../support/time.js';
import type { Entry } from './entry.js';
import { refuseCheck } from './thresholds.js';

type Subject = Parameters<IgnoreRule['matches']>[0];

/** What each key of a rule is compared with. */
const SELECTORS = {
  check: ({ check }: Subject) => check,
  namespace: ({ resource }: Subject) => (resource.kind === 'Namespace' ? resource.name : resource.namespace),
  name: ({ resource }: Subject) => resource.name,
  kind: ({ resource }: Subject) => resource.kind,
};
export type Selector = keyof typeof SELECTORS;
const SELECTOR_KEYS = Object.keys(SELECTORS) as Selector[];

export const EXPIRY = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?$/;

function globOf(entry: Entry): (text: string) => boolean {
  const pattern = entry.text();
  if (pattern.includes('/')) entry.refuse('holds a slash, which no name does', 'Give namespace and name separately.');
  // In a list, where any pattern may match, two negations would match everything.
  if (pattern.startsWith('!')) entry.refuse('begins with "!"', 'List what to ignore, not what to keep.');
  try {
    return picomatch(pattern, { dot: true, nocase: true, strictBrackets: true, windows: false });
  } catch (error) {
    return entry.refuse(`is not a pattern: ${messageOf(error)}`, 'Use * for any characters and ? for one.');
  }
}

function expiryOf(entry: Entry): string | undefined {
  if (entry.isBlank) return undefined;
  const text = entry.text();
  const [matched, time, , , zone] = EXPIRY.exec(text) ?? [];
  // Without a zone it is UTC, so that a laptop and the CronJob agree.
  const instant = matched ? parseISO(`${text}${time ? '' : 'T00:00'}${zone ? '' : 'Z'}`).getTime() : NaN;
  if (Number.isNaN(instant))
    entry.refuse(`is not a date: "${text}"`, 'Write it like 2026-09-30 or 2026-09-30T18:00:00Z.');
  return time ? formatTime(instant) : text;
}

function readRule(rule: Entry, checks: readonly Check[]): IgnoreRule {
  rule.allowOnly([...SELECTOR_KEYS, 'reason', 'expires']);
  const conditions = SELECTOR_KEYS.filter((key) => rule.keys().includes(key)).map((key) => {
    const globs = rule
      .get(key)
      .oneOrMore()
      .map((entry) => {
        const glob = globOf(entry);
        if (key === 'check' && !checks.some(({ id }) => glob(id))) refuseCheck(entry, entry.text(), checks);
        return glob;
      });
    return (subject: Subject) => globs.some((glob) => glob(SELECTORS[key](subject) ?? ''));
  });
  if (conditions.length === 0) rule.refuse('would ignore everything', 'Give it a check, a namespace or a name.');
  if (rule.get('reason').isBlank) rule.refuse('has no reason', 'Say why, for whoever reads the report next.');
  return {
    reason: rule.get('reason').text().replace(/\s+/g, ' '),
    expires: expiryOf(rule.get('expires')),
    matches: (subject) => conditions.every((holds) => holds(subject)),
  };
}

export const readIgnoreRules = (section: Entry, checks: readonly Check[]): IgnoreRule[] =>
  section.items().map((rule) => readRule(rule, checks));
