import { parseISO } from 'date-fns/parseISO';
import picomatch from 'picomatch';
import * as v from 'valibot';
import type { Check } from '../checks/check.js';
import type { IgnoreRule } from '../diagnosis/settings.js';
import { messageOf } from '../support/errors.js';
import { formatTime } from '../support/time.js';
import { noSuchCheck } from './by-check.js';
import { flag, listOfAll, mapOf, matching, oneOrMore, refusal, refusing, text } from './fields.js';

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
export const INCIDENT = /^[0-9a-f]{4,12}$/;

const compile = (pattern: string) =>
  picomatch(pattern, { dot: true, nocase: true, strictBrackets: true, windows: false });

function faultOf(pattern: string): string | undefined {
  if (pattern.includes('/')) return refusal('holds a slash, which no name does', 'Give namespace and name separately.');
  // In a list, where any pattern may match, two negations would match everything.
  if (pattern.startsWith('!')) return refusal('begins with "!"', 'List what to ignore, not what to keep.');
  try {
    compile(pattern);
    return undefined;
  } catch (error) {
    return refusal(`is not a pattern: ${messageOf(error)}`, 'Use * for any characters and ? for one.');
  }
}

const globs = (furtherFaultOf?: typeof faultOf) =>
  v.optional(
    oneOrMore(
      v.pipe(
        text,
        refusing((pattern: string) => faultOf(pattern) ?? furtherFaultOf?.(pattern)),
        v.transform(compile),
      ),
    ),
  );

/** Undefined for what is no date. Without a zone it is UTC, so that a laptop and the CronJob agree. */
function normalDate(given: string): string | undefined {
  const [matched, time, , , zone] = EXPIRY.exec(given) ?? [];
  const instant = matched ? parseISO(`${given}${time ? '' : 'T00:00'}${zone ? '' : 'Z'}`).getTime() : NaN;
  if (Number.isNaN(instant)) return undefined;
  return time ? formatTime(instant) : given;
}

const expiry = v.pipe(
  text,
  v.check(
    (given) => normalDate(given) !== undefined,
    ({ input }) => refusal(`is not a date: "${input}"`, 'Write it like 2026-09-30 or 2026-09-30T18:00:00Z.'),
  ),
  v.transform(normalDate),
);

export function ignoreRulesOf(checks: readonly Check[]): v.GenericSchema<unknown, IgnoreRule[]> {
  const ids = checks.map(({ id }) => id);
  const fields = {
    check: globs((pattern) => (ids.some((id) => compile(pattern)(id)) ? undefined : noSuchCheck(pattern, ids))),
    namespace: globs(),
    name: globs(),
    kind: globs(),
    incident: v.optional(matching(INCIDENT, "an incident's id, or at least its first 4 characters")),
    cluster: v.optional(text),
    symptoms: v.optional(flag),
    reason: text,
    expires: v.nullish(expiry),
  };
  return listOfAll(
    v.pipe(
      mapOf(fields, { required: { reason: 'Say why, for whoever reads the report next.' } }),
      v.check(
        (rule) => rule.incident !== undefined || SELECTOR_KEYS.some((key) => rule[key]),
        refusal('would ignore everything', 'Give it a check, a namespace, a name or an incident.'),
      ),
      v.transform((rule) => ({
        reason: rule.reason.replace(/\s+/g, ' '),
        expires: rule.expires ?? undefined,
        symptoms: rule.symptoms,
        incident: rule.incident,
        cluster: rule.cluster,
        matches: (subject: Subject) =>
          SELECTOR_KEYS.every((key) => rule[key]?.some((glob) => glob(SELECTORS[key](subject) ?? '')) ?? true),
      })),
    ),
  );
}
