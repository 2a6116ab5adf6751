import * as v from 'valibot';
import type { Check } from '../checks/check.js';
import { unknownCheck } from '../diagnosis/select-checks.js';
import type { Threshold } from '../facts/run.js';
import { duration, mapOf, matching, refusal, severity } from './fields.js';

export const noSuchCheck = (id: string, known: readonly string[]): string =>
  refusal(`names an unknown check "${id}"`, unknownCheck(id, known).nextStep);

/** A map with any of these keys. */
function someOf<T>(
  entries: readonly (readonly [string, v.GenericSchema<unknown, T>])[],
  onUnknown?: typeof noSuchCheck,
) {
  const optional = Object.fromEntries(entries.map(([key, schema]) => [key, v.exactOptional(schema)]));
  return mapOf(optional, { onUnknown }) as v.GenericSchema<unknown, Record<string, T>>;
}

const byCheck = <T>(checks: readonly Check[], valueOf: (check: Check) => v.GenericSchema<unknown, T>) =>
  someOf(
    checks.map((check) => [check.id, valueOf(check)]),
    noSuchCheck,
  );

function limit({ default: usual }: Threshold): v.GenericSchema<unknown, number | string> {
  const nextStep = `The default is ${usual}.`;
  return typeof usual === 'number'
    ? v.pipe(matching(/^\d+(\.\d+)?$/, 'a number of 0 or more', nextStep), v.transform(Number))
    : duration(nextStep);
}

function limits({ thresholds = {} }: Check): v.GenericSchema<unknown, Record<string, number | string>> {
  const entries = Object.entries(thresholds).map(([name, one]) => [name, limit(one)] as const);
  return entries.length > 0
    ? someOf(entries)
    : v.never(refusal('has no thresholds', 'To silence it, add a rule to ignore.'));
}

export const thresholdsOf = (checks: readonly Check[]) => byCheck(checks, limits);
export const severitiesOf = (checks: readonly Check[]) =>
  byCheck<v.InferOutput<typeof severity>>(checks, () => severity);
