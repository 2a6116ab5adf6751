import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, expect, test, vi } from 'vitest';
import { Endpoint } from '../../../src/delivery/destinations/endpoint.js';
import { receiver, SECRET_PATH } from '../../support/receiver.js';

vi.mock('node:timers/promises', () => ({ setTimeout: vi.fn(async () => undefined) }));
beforeEach(() => void vi.mocked(sleep).mockClear());

const pauses = () => vi.mocked(sleep).mock.calls.map(([pause]) => pause);
const send = (url, more = {}) =>
  new Endpoint(url, '--webhook').send(
    { method: 'POST', type: 'text/plain', body: 'é', ...more },
    new AbortController().signal,
  );

test.each([
  [500, 'HTTP 500 (3 attempts)', [1000, 2000]],
  [429, 'HTTP 429 (3 attempts)', [1000, 2000]],
  [403, 'HTTP 403 (1 attempt)', []],
])('status %i is given up on within a bound', async (status, message, expected) => {
  const server = await receiver();
  server.answer = () => status;
  await expect(send(server.url)).rejects.toEqual(new Error(message));
  expect(pauses()).toEqual(expected);
});

test('Retry-After is honoured, up to a limit', async () => {
  const server = await receiver();
  const waits = ['5', '3600'];
  server.answer = (response) => (waits.length > 0 ? response.setHeader('retry-after', waits.shift()) && 429 : 200);
  await send(server.url);
  expect([pauses(), server.accepted]).toEqual([[5000, 10_000], ['é']]);
});

test('a redirect is not followed', async () => {
  const [server, elsewhere] = [await receiver(), await receiver()];
  server.answer = (response) => response.setHeader('location', elsewhere.url) && 307;
  await expect(send(server.url)).rejects.toThrow('a redirect, which is not followed');
  expect(elsewhere.requests).toEqual([]);
});

test('a refused connection is reported without the address', async () => {
  const { server, url } = await receiver();
  await once(server.close(), 'close');
  await expect(send(url)).rejects.toEqual(new Error('the connection failed with ECONNREFUSED (3 attempts)'));
});

test.each(['', '/', '/api/v2/alerts'])('a path is added once to an address that ends in "%s"', async (end) => {
  const server = await receiver();
  await send(`${server.url.replace('//', '//user:p%40ss@')}${end}?key=1\n`, { path: '/api/v2/alerts' });
  expect(server.requests).toMatchObject([
    { url: `${SECRET_PATH}/api/v2/alerts?key=1`, headers: { authorization: `Basic ${btoa('user:p@ss')}` } },
  ]);
});

test.each(['', 'hooks/s3cr3t', 'file:///s3cr3t'])('"%s" is refused without being shown', (address) => {
  expect(() => new Endpoint(address, '--webhook')).toThrow(
    /^--webhook does not hold an http:\/\/ or https:\/\/ URL\.$/,
  );
});
