import { labels, text } from './shape.js';
import type { Infer, StringMap } from './shape.js';

export const LABEL_SELECTOR = {
  matchLabels: labels,
  matchExpressions: [{ key: text, operator: text, values: [text] }],
} as const;
export type LabelSelector = Infer<typeof LABEL_SELECTOR>;
type Requirement = NonNullable<LabelSelector['matchExpressions']>[number];

function meets({ key = '', operator, values = [] }: Requirement, actual: StringMap): boolean {
  const value = Object.hasOwn(actual, key) ? actual[key] : undefined;
  if (operator === 'Exists') return value !== undefined;
  if (operator === 'DoesNotExist') return value === undefined;
  const listed = value !== undefined && values.includes(value);
  return operator === 'NotIn' ? !listed : listed;
}

export const selects = (selector: LabelSelector, actual: StringMap = {}): boolean =>
  Object.entries(selector.matchLabels ?? {}).every(([key, value]) => actual[key] === value) &&
  (selector.matchExpressions ?? []).every((requirement) => meets(requirement, actual));

function parseRequirement(term: string): Requirement | undefined {
  const exists = /^(!?)\s*([\w./-]+)$/.exec(term);
  if (exists) return { key: exists[2], operator: exists[1] ? 'DoesNotExist' : 'Exists' };
  const [, key, operator, values = ''] =
    /^([\w./-]+)\s*(!=|==?)\s*([\w.-]*)$/.exec(term) ?? /^([\w./-]+)\s+(in|notin)\s*\(([^()]*)\)$/.exec(term) ?? [];
  if (!key) return undefined;
  const negated = operator === '!=' || operator === 'notin';
  return { key, operator: negated ? 'NotIn' : 'In', values: values.split(',').map((value) => value.trim()) };
}

/** Reads the text form, such as `a=b,!c,d in (e,f)`. Undefined if it is malformed. */
export function parseSelector(source: string): LabelSelector | undefined {
  const terms = source.match(/(?:[^,(]|\([^)]*\))+/g) ?? [];
  const matchExpressions = terms.flatMap((term) => parseRequirement(term.trim()) ?? []);
  return matchExpressions.length === terms.length ? { matchExpressions } : undefined;
}
