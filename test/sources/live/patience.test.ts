import { afterEach, describe, expect, it, vi } from 'vitest';
import { ApiError, statusError } from '../../../src/sources/live/api-error.js';
import { ApiClient } from '../../../src/sources/live/client.js';
import { Pace } from '../../../src/sources/live/pace.js';
import { Watchdog } from '../../../src/sources/live/watchdog.js';

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

describe('a request', () => {
  /** The second at which it is given up, and why, if `eachSecond` goes on for ten minutes. */
  function fate(eachSecond: (watchdog: Watchdog, second: number) => unknown, timeout?: number) {
    vi.useFakeTimers();
    const errors: ApiError[] = [];
    const watchdog = new Watchdog(timeout, (error) => errors.push(error));
    for (let second = 0; second < 600; second++) {
      eachSecond(watchdog, second);
      vi.advanceTimersByTime(1000);
      if (errors.length > 0) return [second + 1, errors[0].message, errors[0].wasSent];
    }
    return undefined;
  }
  const flowing = (bytes: number) => (watchdog: Watchdog, second: number) =>
    second === 0 ? watchdog.answered() : watchdog.received(bytes);

  it.each([
    ['never connects', () => undefined, [15, 'no connection within 15s', false]],
    ['outlasts the queue of priority and fairness', (dog) => dog.sent(), [20, 'no answer within 20s', true]],
    ['drips', flowing(1), [20, 'only a trickle of an answer for 20s', true]],
    ['flows without end', flowing(4096), [120, 'no full answer within 2m', true]],
  ])('that %s is given up', (_, eachSecond, expected) => expect(fate(eachSecond)).toEqual(expected));

  it('that drips is left to --request-timeout', () => {
    expect(fate(flowing(1), 90_000)?.[0]).toBe(90);
    expect(fate(flowing(1), 0)).toBeUndefined();
  });
});

describe('a slow failure', () => {
  /** A client of a server that fails after `seconds`, as often as `times`. */
  function failing(error: ApiError, seconds: number, times = Infinity) {
    let now = 0;
    vi.spyOn(performance, 'now').mockImplementation(() => now);
    const exchange = vi.fn(() => {
      now += seconds * 1000;
      return exchange.mock.calls.length > times ? Promise.resolve('whole') : Promise.reject(error);
    });
    const client = new ApiClient({ exchange } as never, { get: () => ({}) } as never, { firstPause: 1 });
    return { exchange, ask: () => client.text({ path: '/' }) };
  }
  const queued = statusError(429, '', 0);

  it('with 429 is retried', async () => expect(await failing(queued, 15.4, 1).ask()).toBe('whole'));

  it.each([
    ['with 429', queued, 15.4, 2],
    ['at the limit of a whole request', new ApiError('silence', 'no full answer'), 120, 1],
  ])('%s is not tried over and over', async (_, error, seconds, tries) => {
    const { ask, exchange } = failing(error, seconds);
    await expect(ask()).rejects.toBe(error);
    expect(exchange).toHaveBeenCalledTimes(tries);
  });

  it('with 429 on everything ends the run, and is named', async () => {
    const { ask, exchange } = failing(queued, 15.4);
    for (let list = 0; list < 50; list++) await expect(ask()).rejects.toThrow('overloaded (429)');
    expect(exchange).toHaveBeenCalledTimes(8);
  });
});

describe('the requests in flight', () => {
  function after(durations: number[], pace = new Pace()) {
    for (const duration of durations) pace.answered(0, duration);
    return pace;
  }
  const many = (duration: number) => Array<number>(60).fill(duration);

  it.each([
    ['a near server', many(5), 6],
    ['a near server that is slow at its work', [5, ...many(400)], 6],
    ['a near server with slow handshakes', [...Array(6).fill(300), 5], 6],
    ['a server across town', many(25), 6],
    ['a far server', many(80), 40],
    ['a far server, from its first answer on an open connection', [...Array(6).fill(240), 80], 40],
    ['a far server that is slow at its work', [100, ...many(900)], 6],
    ['a very far server', many(600), 48],
  ])('to %s', (_, durations, limit) => expect(after(durations).limit).toBe(limit));

  it('halve once for each round of 429s, and recover only to the default', () => {
    const pace = after(many(100));
    const limits = [0, 0, 1, 2, 3, 4].map((round) => (pace.throttled(round * 100, round * 100 + 100), pace.limit));
    expect(limits).toEqual([24, 24, 12, 6, 3, 2]);
    expect(after(many(100), pace).limit).toBe(6);
  });

  it.each([
    [1, 1],
    [8, 4],
    [40, 20],
  ])('never pass --concurrency %i, and fall to %i on 429', (cap, lowered) => {
    const pace = after(many(600), new Pace(cap));
    expect(pace.limit).toBe(cap);
    pace.throttled(0, 1);
    expect(pace.limit).toBe(lowered);
    expect(after(Array(1000).fill(600), pace)).toMatchObject({ limit: cap, peak: cap });
  });
});

it('discovery, which most lists wait for, goes before the lists that are queued', async () => {
  const exchange = vi.fn(() => Promise.resolve(''));
  const client = new ApiClient({ exchange } as never, { get: () => ({}) } as never, { concurrency: 1 });
  await Promise.all(['/readyz', '/api/v1/pods', '/apis'].map((path) => client.text({ path })));
  expect(exchange.mock.calls.map(([{ path }]) => path)).toEqual(['/readyz', '/apis', '/api/v1/pods']);
});
