import { describe, expect, it } from 'vitest';
import { postgresSchedule, standardSchedule } from '../../../src/resources/schedule.js';
import { formatTime } from '../../../src/support/time.js';
import { NOW } from '../../support/builders/object.js';

describe('schedules', () => {
  it.each([
    [standardSchedule, '0 2 * * *', '2026-08-29T02:00:00Z'],
    [standardSchedule, '0 2 ? * MON-FRI', '2026-08-31T02:00:00Z'],
    [standardSchedule, '5/20 * * * *', '2026-08-28T14:05:00Z'],
    [standardSchedule, 'CRON_TZ=Asia/Tokyo 0 2 * * *', '2026-08-28T17:00:00Z'],
    [standardSchedule, '@weekly', '2026-08-30T00:00:00Z'],
    [standardSchedule, '@every 90m', '2026-08-28T15:30:00Z'],
    [postgresSchedule, '0 0 2 * * *', '2026-08-29T02:00:00Z'],
    [postgresSchedule, '0 2 * * *', '2026-08-28T14:02:00Z'],
  ])('finds the next run of schedule %#', (parse, text, next) => {
    expect(formatTime(parse(text)(NOW))).toBe(next);
  });

  it.each([undefined, 'nonsense', '0 0 2 * * *', '61 * * * *', '@every', 'TZ=Nowhere 0 2 * * *'])(
    'cannot read %s',
    (text) => {
      expect(standardSchedule(text)).toBeUndefined();
    },
  );
});
