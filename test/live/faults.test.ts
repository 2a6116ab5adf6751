import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { formatTime } from '../../src/support/time.js';
import { NOW } from '../support/builders/object.js';
import { scratch } from '../support/cli.js';
import { fleet } from '../support/fleet/index.js';
import { doctor, doctorJson, kubeconfig, loadOnly, server, store } from './support/cluster.js';
import { startFaultProxy } from './support/fault-proxy.js';
import type { Exchange } from './support/fault-proxy.js';
import { until } from './support/http.js';

const AT = ['--now', formatTime(NOW)];
const RELEASES = '/apis/helm.toolkit.fluxcd.io/v2/helmreleases';
const isReleases = ({ url }: Exchange) => url.pathname === RELEASES;

async function proxied(handle?: (exchange: Exchange) => unknown, user?: object) {
  const { url, seen, stop } = await startFaultProxy(server, handle);
  onTestFinished(stop);
  return { seen, env: { KUBECONFIG: kubeconfig({ cluster: { server: url }, user }) } };
}

/** Each proxy has a kubeconfig of its own, which the commands name. */
async function diagnosed(...run: Parameters<typeof doctorJson>) {
  const result = await doctorJson(...run);
  return { ...result, report: JSON.parse(result.stdout.replace(/ --kubeconfig [\w./-]+/g, '')) };
}

const through = async (handle?: (exchange: Exchange) => unknown, args = AT) => {
  const { seen, env } = await proxied(handle);
  return { seen, ...(await diagnosed(args, { env })) };
};

async function cutShort({ fetch, response }: Exchange) {
  const { headers, body } = await fetch();
  response.writeHead(200, headers).write(body.subarray(0, body.length / 2), () => response.destroy());
}

const FAULTS: [string, (exchange: Exchange) => unknown][] = [
  ['429', (exchange) => exchange.refuse(429, { 'retry-after': '1' })],
  ['503', (exchange) => exchange.refuse(503)],
  ['a reset', ({ request }) => request.socket.resetAndDestroy()],
  ['a body cut short', cutShort],
  ['silence', () => undefined],
];
const IMPATIENT = [...AT, '--request-timeout', '5s'];

let whole;
beforeAll(async () => {
  await loadOnly(fleet(6, 2));
  whole = (await diagnosed(AT)).report;
  expect(whole.findings.filter(({ check }) => check === 'release-loop')).toHaveLength(6);
  expect(whole.notChecked).toEqual([]);
});

describe('a diagnosis', () => {
  it('only sends GET, each list once, and never asks for Secrets or the aggregated API', async () => {
    const { seen, report } = await through(undefined, [...AT, '--concurrency', '6']);
    expect(report).toEqual(whole);
    const urls = seen.requests.map(({ url }) => url.pathname + url.search);
    expect(new Set(seen.requests.map(({ method }) => method))).toEqual(new Set(['GET']));
    expect(urls.filter((url) => /\/secrets|\/apis\/apps\.cozystack\.io/.test(url))).toEqual([]);
    expect(urls.filter((url) => url.includes('/configmaps') && !url.includes('Selector'))).toEqual([]);
    expect(new Set(urls).size).toBe(urls.length);
    expect(seen.mostInFlight).toBeLessThanOrEqual(6);
  });

  it("goes by the server's clock when this machine's is weeks off", async () => {
    const { report } = await through(async ({ fetch, response }) => {
      const { status, headers, body } = await fetch();
      response.writeHead(status, { ...headers, date: new Date(NOW).toUTCString() }).end(body);
    }, []);
    expect(report).toEqual({ ...whole, clock: 'server' });
  });

  it('is the same from a server that pages, and whose pages expire', async () => {
    const { report, seen } = await through((exchange) => {
      const url = new URL(exchange.url);
      if (isReleases(exchange) && exchange.attempt === 3) return exchange.refuse(410);
      if (url.searchParams.has('limit')) url.searchParams.set('limit', '10');
      url.searchParams.delete('resourceVersion');
      return exchange.pass(url);
    });
    expect(seen.requests.filter(isReleases)).toHaveLength(4);
    expect(report).toEqual(whole);
  });

  it('is the same without aggregated discovery', async () => {
    const { report, seen } = await through((exchange) => {
      exchange.request.headers.accept = 'application/json';
      return exchange.pass();
    });
    expect(seen.requests.map(({ url }) => url.pathname)).toContain('/apis/kubevirt.io/v1');
    expect(report).toEqual(whole);
  });
});

describe('a fault', () => {
  it.each(FAULTS)('%s, passing, leaves the diagnosis whole', async (_, fault) => {
    const strikes = (exchange: Exchange) => isReleases(exchange) && exchange.attempt === 1;
    const { report } = await through((exchange) => (strikes(exchange) ? fault(exchange) : exchange.pass()), IMPATIENT);
    expect(report).toEqual(whole);
  });

  it.each(FAULTS)('%s, lasting, is named and is not health', async (_, fault) => {
    const { report, status } = await through((one) => (isReleases(one) ? fault(one) : one.pass()), IMPATIENT);
    expect([1, 3]).toContain(status);
    expect(report.notChecked).toContainEqual({
      check: 'release-loop',
      reason: expect.stringContaining('helmreleases'),
    });
  });

  it('a server that stops answering midway yields what was read, and its gaps', async () => {
    let answered = 0;
    const { report, seen } = await through(
      (exchange) => ++answered < 20 && exchange.pass(),
      [...IMPATIENT, '--concurrency', '6'],
    );
    expect(report.notChecked.map(({ reason }) => reason).join()).toContain('no full answer within 5s');
    expect(seen.requests.length).toBeLessThan(40);
  });

  it('one group that is down is a gap, not an absence', async () => {
    const { report } = await through((exchange) => {
      exchange.request.headers.accept = 'application/json';
      return exchange.url.pathname.startsWith('/apis/kubevirt.io') ? exchange.refuse(503) : exchange.pass();
    });
    expect(report.notChecked).toContainEqual({ check: 'vm-generation-lag', reason: expect.stringContaining('503') });
  });

  it('a token that expires is renewed through the login plugin', async () => {
    const log = join(scratch(), 'log');
    const script = `echo >> ${log}; echo "{\\"status\\":{\\"token\\":\\"t$(wc -l < ${log} | tr -d ' ')\\"}}"`;
    let answered = 0;
    const { env } = await proxied(
      (exchange) => {
        const { headers } = exchange.request;
        if (headers.authorization === 'Bearer t1' && ++answered > 15) return exchange.refuse(401);
        headers.authorization = `Bearer ${server.tokens.admin}`;
        return exchange.pass();
      },
      { exec: { apiVersion: 'client.authentication.k8s.io/v1', command: 'sh', args: ['-c', script] } },
    );
    expect((await diagnosed(AT, { env })).report).toEqual(whole);
    expect(readFileSync(log, 'utf8')).toBe('\n\n');
  });

  it('a token that was never good is one sentence', async () => {
    const { status, stderr } = await doctor(['--kubeconfig', kubeconfig({ user: { token: 'stale' } })]);
    expect(status).toBe(2);
    expect(stderr).toMatch(/^Error: The cluster refused the credentials of context admin.*\nLog in again.*\n$/);
  });

  it('a CRD that is removed during the run is named', async () => {
    const kind = { apiVersion: 'kafka.strimzi.io/v1beta2', kind: 'Kafka', plural: 'kafkas' };
    const path = `/apis/${kind.apiVersion}/${kind.plural}`;
    const definition = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/kafkas.kafka.strimzi.io';
    onTestFinished(() => store.define([kind]));
    const { report } = await through(
      async (exchange) => {
        if (exchange.url.pathname === path) {
          await store.api('DELETE', definition);
          await until('the CRD to go', async () => (await store.api('GET', path)).status === 404);
          await until('its definition to go', async () => (await store.api('GET', definition)).status === 404);
          store.forget();
        }
        return exchange.pass();
      },
      [...AT, '--request-timeout', '2m'],
    );
    expect(report.notChecked.map(({ reason }) => reason).join()).toContain(
      'kafkas.kafka.strimzi.io: its API was removed',
    );
  });
});
