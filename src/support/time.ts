import { millisecondsInDay, millisecondsInHour, millisecondsInMinute, millisecondsInSecond } from 'date-fns/constants';

export const SECOND = millisecondsInSecond;
export const MINUTE = millisecondsInMinute;
export const HOUR = millisecondsInHour;
export const DAY = millisecondsInDay;

/** A timer set for longer fires at once. */
export const LONGEST_TIMER = 2 ** 31 - 1;

const UNITS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY };
const PART = /(\d+(?:\.\d+)?)(ns|us|µs|ms|s|m|h|d)/y;

/** Milliseconds in a Go duration such as `1h30m` or `10m0.4s`; days are accepted too. */
export function parseDuration(text: string | undefined): number | undefined {
  if (text === '0') return 0;
  if (!text) return undefined;
  let sum = 0;
  for (PART.lastIndex = 0; PART.lastIndex < text.length;) {
    const [, amount, unit] = PART.exec(text) ?? [];
    if (!unit) return undefined;
    sum += Number(amount) * (UNITS[unit] ?? 0);
  }
  return sum;
}

/** At most two units, as kubectl prints ages: `45s`, `12m`, `3h20m`, `2d4h`. */
export function formatDuration(milliseconds: number): string {
  const ms = Math.max(0, milliseconds);
  const two = (big: number, bigUnit: string, small: number, smallUnit: string) => {
    const rest = Math.floor((ms % big) / small);
    return `${Math.floor(ms / big)}${bigUnit}${rest ? `${rest}${smallUnit}` : ''}`;
  };
  if (ms >= DAY) return two(DAY, 'd', HOUR, 'h');
  if (ms >= HOUR) return two(HOUR, 'h', MINUTE, 'm');
  if (ms >= 5 * MINUTE) return `${Math.floor(ms / MINUTE)}m`;
  return ms >= MINUTE ? two(MINUTE, 'm', SECOND, 's') : `${Math.floor(ms / SECOND)}s`;
}

export function parseTime(text: string | undefined): number | undefined {
  const time = text ? Date.parse(text) : NaN;
  return Number.isNaN(time) ? undefined : time;
}

/** RFC 3339 in UTC, to the second. */
export const formatTime = (time: number): string => new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');

function extreme(times: readonly (string | undefined)[], sign: 1 | -1): string | undefined {
  let best: string | undefined;
  let bestRank = -Infinity;
  for (const time of times) {
    const rank = sign * (parseTime(time) ?? NaN);
    if (rank > bestRank) [best, bestRank] = [time, rank];
  }
  return best;
}

export const latest = (times: readonly (string | undefined)[]): string | undefined => extreme(times, 1);
export const earliest = (times: readonly (string | undefined)[]): string | undefined => extreme(times, -1);
