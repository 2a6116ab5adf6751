import type { KubeObject } from '../../resources/object.js';
import type { Schedule } from '../../resources/schedule.js';
import { formatTime, latest, MINUTE, parseTime } from '../../support/time.js';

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
