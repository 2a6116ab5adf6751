import { Cron } from 'croner';
import type { KubeObject } from '../../resources/object.js';
import { formatTime, latest, MINUTE, parseDuration, parseTime } from '../../support/time.js';

/** The first time after this one at which a backup is due. */
export type Schedule = (after: number) => number | undefined;

const FIELDS_WITH_SECONDS = 6;

function parse(text: string | undefined, complete: (fields: string[]) => string[]): Schedule | undefined {
  const [, timezone, pattern = ''] = /^(?:(?:CRON_)?TZ=(\S+)\s+)?(.*)$/.exec(text?.trim() ?? '') ?? [];
  const fields = pattern.replaceAll('?', '*').split(/\s+/);
  if (fields[0] === '@every') {
    const period = parseDuration(fields[1]);
    return period ? (after) => after + period : undefined;
  }
  const isNamed = pattern.startsWith('@');
  if (!isNamed && complete(fields).length !== FIELDS_WITH_SECONDS) return undefined;
  try {
    // The controllers run in UTC, and take `0/5` for every fifth.
    const options = { sloppyRanges: true, ...(timezone ? { timezone } : { utcOffset: 0 }) };
    const cron = new Cron(isNamed ? pattern : complete(fields).join(' '), options);
    // An unknown time zone is only refused here.
    cron.nextRun(new Date(0));
    return (after) => cron.nextRun(new Date(after))?.getTime();
  } catch {
    return undefined;
  }
}

/** The five fields of a Plan or of Velero. Undefined for what cannot be read. */
export const standardSchedule = (text: string | undefined): Schedule | undefined =>
  parse(text, (fields) => ['0', ...fields]);

/** CloudNativePG's fields begin with the second, and the day of the week may be left out. */
export const postgresSchedule = (text: string | undefined): Schedule | undefined =>
  parse(text, (fields) => (fields.length < FIELDS_WITH_SECONDS ? [...fields, '*'] : fields));

/** No backup was due by a schedule before it was made, edited or resumed. */
export const inForceSince = ({ metadata }: KubeObject): string | undefined =>
  latest([
    metadata.creationTimestamp,
    ...(metadata.managedFields ?? []).map(({ fieldsV1, time }) => fieldsV1?.['f:spec'] && time),
  ]);

/** The time that a due backup gets to start, and a quick one to end. */
const LEEWAY = 15 * MINUTE;

export interface Lapse {
  /** When the first backup that has not succeeded was due. */
  readonly since: string;
  /** Milliseconds from then until as many have been missed as are tolerated. */
  readonly grace: number;
}

/** Undefined while no backup has been due since `from`. */
export function lapseOf(
  schedule: Schedule | undefined,
  from: string | undefined,
  tolerated: number,
  now: number,
): Lapse | undefined {
  const start = parseTime(from);
  const first = start === undefined ? undefined : schedule?.(start);
  if (first === undefined || now < first + LEEWAY) return undefined;
  let last = first;
  for (let missed = 1; missed < tolerated && last <= now; missed++) last = schedule?.(last) ?? Infinity;
  return { since: formatTime(first), grace: last + LEEWAY - first };
}
