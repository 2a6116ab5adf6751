import type { ScheduledBackup } from '../../resources/kinds/postgres.js';
import { DAY, HOUR, MINUTE, parseDuration, parseTime } from '../../support/time.js';

const WEEK = 7 * DAY;
const MONTH = 31 * DAY;
const YEAR = 366 * DAY;

const NAMED = new Map([
  ['@hourly', HOUR],
  ['@daily', DAY],
  ['@midnight', DAY],
  ['@weekly', WEEK],
  ['@monthly', MONTH],
  ['@yearly', YEAR],
  ['@annually', YEAR],
]);

// CloudNativePG's fields are second, minute, hour, day of month, month and, optionally, day of week.
const CYCLES = [MINUTE, HOUR, DAY, MONTH, YEAR, WEEK];

/** The cycle of a schedule's coarsest restricted field, within which it runs at least once. */
export function cycleOf({ spec }: ScheduledBackup): number | undefined {
  const fields = (spec?.schedule ?? '').trim().split(/\s+/);
  const [first = '', second] = fields;
  if (first === '@every') return parseDuration(second);
  if (fields.length < CYCLES.length - 1 || fields.length > CYCLES.length) return NAMED.get(first);
  return Math.max(MINUTE, ...CYCLES.filter((_, at) => !/^[*?]$/.test(fields[at] ?? '*')));
}

/** The step between the operator's own last and next run. A schedule that it has never run is read instead. */
export function periodOf(schedule: ScheduledBackup): number | undefined {
  const { status } = schedule;
  const step = (parseTime(status?.nextScheduleTime) ?? NaN) - (parseTime(status?.lastScheduleTime) ?? NaN);
  return step > 0 ? step : cycleOf(schedule);
}
