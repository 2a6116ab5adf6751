import type { Check } from '../checks/check.js';
import { unknownCheck } from '../diagnosis/select-checks.js';
import type { Settings } from '../diagnosis/settings.js';
import type { Threshold } from '../facts/run.js';
import { parseDuration } from '../support/time.js';
import type { Entry } from './entry.js';

function valueOf(entry: Entry, { default: usual }: Threshold): number | string {
  const text = entry.text();
  const refuse = (wanted: string) => entry.refuse(`must be ${wanted}, not "${text}"`, `The default is ${usual}.`);
  if (typeof usual === 'number') return /^\d+(\.\d+)?$/.test(text) ? Number(text) : refuse('a number of 0 or more');
  return parseDuration(text) === undefined ? refuse('a duration such as 90s, 10m, 1h30m or 7d') : text;
}

export function refuseCheck(entry: Entry, id: string, checks: readonly Check[]): never {
  const known = checks.map((check) => check.id);
  return entry.refuse(`names an unknown check "${id}"`, unknownCheck(id, known).nextStep);
}

export function readThresholds(section: Entry, checks: readonly Check[]): Settings['thresholds'] {
  const readCheck = (id: string) => {
    const { thresholds = {} } = checks.find((check) => check.id === id) ?? refuseCheck(section, id, checks);
    const entry = section.get(id);
    if (Object.keys(thresholds).length === 0) entry.refuse('has no thresholds', 'To silence it, add a rule to ignore.');
    entry.allowOnly(Object.keys(thresholds));
    const given = Object.entries(thresholds).filter(([name]) => entry.keys().includes(name));
    return Object.fromEntries(given.map(([name, threshold]) => [name, valueOf(entry.get(name), threshold)]));
  };
  return Object.fromEntries(section.keys().map((id) => [id, readCheck(id)]));
}
