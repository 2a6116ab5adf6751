import { Cron } from 'croner';
import { parseDuration } from '../support/time.js';

/** The first time after this one at which a run is due. */
export type Schedule = (after: number) => number | undefined;

const FIELDS_WITH_SECONDS = 6;

function parse(
  text: string | undefined,
  complete: (fields: string[]) => string[],
  zone?: string,
): Schedule | undefined {
  const [, prefixed, pattern = ''] = /^(?:(?:CRON_)?TZ=(\S+)\s+)?(.*)$/.exec(text?.trim() ?? '') ?? [];
  const timezone = zone ?? prefixed;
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

/** The five fields of a CronJob, a Plan or Velero. Undefined for what cannot be read. */
export const standardSchedule = (text: string | undefined, zone?: string): Schedule | undefined =>
  parse(text, (fields) => ['0', ...fields], zone);

/** CloudNativePG's fields begin with the second, and the day of the week may be left out. */
export const postgresSchedule = (text: string | undefined): Schedule | undefined =>
  parse(text, (fields) => (fields.length < FIELDS_WITH_SECONDS ? [...fields, '*'] : fields));
