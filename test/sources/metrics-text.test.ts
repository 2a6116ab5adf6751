import { expect, it } from 'vitest';
import { formatScrapes, parseScrapes } from '../../src/sources/dump/stored-metrics.js';
import { parseScrape } from '../../src/sources/metrics-text.js';

const request = { of: 'pod', namespace: 'a', name: 'b', port: 1, families: ['up', 'drbd_*'] } as const;

it('keeps the families that were asked for, also through a bundle', () => {
  const scrape = parseScrape(
    request,
    '# TYPE up gauge\nup 1\nupper 2\ndrbd_a{name="x}, \\"y\\"",peer="",} 1.5e3 17000\ndrbd_b{} +Inf\ndrbd_c NaN\n',
  );
  expect(scrape.samples).toEqual([
    { name: 'up', labels: {}, value: 1 },
    { name: 'drbd_a', labels: { name: 'x}, "y"', peer: '' }, value: 1500 },
    { name: 'drbd_b', labels: {}, value: Infinity },
    { name: 'drbd_c', labels: {}, value: NaN },
  ]);
  expect(parseScrapes(formatScrapes([scrape]))).toEqual([scrape]);
});

it("reads a query's result", () => {
  const result = [{ claim: 'data' }, { __name__: 'other' }].map((metric) => ({ metric, value: [1, '0.97'] }));
  expect(parseScrape(request, JSON.stringify({ status: 'success', data: { result } })).samples).toEqual([
    { name: '', labels: { claim: 'data' }, value: 0.97 },
  ]);
});

it.each(['<html>Log in</html>', 'ok', '{"status":"error"}', '{', 'drbd_a{name="cut'])(
  'does not take %j for an absence of samples',
  (reply) => expect(parseScrape(request, reply)).toMatchObject({ state: 'unreadable', samples: [] }),
);
