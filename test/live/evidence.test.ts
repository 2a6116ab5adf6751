import { beforeAll, expect, it, vi } from 'vitest';
import { Session } from '../../src/app/session.js';
import { makeBundle } from '../../src/bundle/index.js';
import { Node } from '../../src/resources/kinds/node.js';
import { Transport } from '../../src/sources/live/transport.js';
import { NOW, object } from '../support/builders/object.js';
import { pod } from '../support/builders/workloads.js';
import { scratchFile } from '../support/cli.js';
import { askingCheck, crashingPod } from '../support/crashing.js';
import { kubeconfig, load, loadOnly, serve } from './support/cluster.js';

const EXPORTER = { of: 'pod', namespace: 'a', name: 'exporter', port: 9942, families: ['lag'] } as const;
const plain = askingCheck();
const checks = [
  {
    ...plain,
    metrics: () => [EXPORTER],
    examine(subject, context) {
      const verdict = plain.examine(subject, context);
      const lag = context.snapshot.evidence.scrape(EXPORTER)?.samples[0]?.value;
      return verdict && { ...verdict, summary: `It lags by ${lag}.` };
    },
  },
];

const exchange = vi.spyOn(Transport.prototype, 'exchange');
const open = (options = {}) => Session.open({ kubeconfig: kubeconfig(), now: NOW, ...options }, { checks });

async function look(session: Session) {
  exchange.mockClear();
  const { report } = session.diagnose(await session.read());
  return { report, logRequests: exchange.mock.calls.filter(([{ path }]) => path.endsWith('/log')).length };
}

beforeAll(async () => {
  await loadOnly([
    object(Node, 'node-1', { status: { addresses: [{ type: 'InternalIP', address: '192.0.2.1' }] } }),
    pod('a/exporter', { status: { podIP: '192.0.2.9', podIPs: [{ ip: '192.0.2.9' }] } }),
  ]);
  serve({ '192.0.2.9:9942/metrics': 'lag 7\nother 1\n', 'a/web/main.previous': 'FATAL no disk, token=a1b2c3\n' });
});

it('asks for no log in a healthy cluster, and diagnoses it once', async () => {
  const subjects = vi.spyOn(checks[0], 'subjects');
  expect(await look(await open())).toMatchObject({ logRequests: 0, report: { findings: [] } });
  expect(subjects).toHaveBeenCalledTimes(1);
});

it('reads metrics on every look, and a log again only when its fault has changed', async () => {
  await load([crashingPod('a/web')]);
  const session = await open();
  const first = await look(session);
  expect(first.logRequests).toBe(2);
  expect(first.report.findings[0].summary).toBe('It lags by 7.');
  expect(first.report.findings[0].evidence[1]).toBe('Log of web/main (previous run): FATAL no disk, token=[redacted]');
  expect(await look(session)).toEqual({ report: first.report, logRequests: 0 });
  await load([crashingPod('a/web', { restartCount: 10 })]);
  expect(await look(session)).toMatchObject({ logRequests: 2 });
});

it('turns off logs and metrics apart', async () => {
  const [noLogs, noMetrics] = [await look(await open({ logs: false })), await look(await open({ metrics: false }))];
  expect(noLogs).toMatchObject({ logRequests: 0, report: { findings: [{ summary: 'It lags by 7.' }] } });
  expect(noMetrics).toMatchObject({ logRequests: 2, report: { findings: [{ summary: 'It lags by undefined.' }] } });
});

it('gives the live findings again from a bundle', async () => {
  const session = await open({ logs: false });
  const options = { diagnosis: session.options, toolVersion: '0.0.0', logsFrom: session.source };
  const bundle = await makeBundle(await session.read(), options);
  const [live, again] = [
    await look(await open()),
    await look(await open({ from: [scratchFile('b', bundle.archive)], kubeconfig: undefined })),
  ];
  const said = ({ findings }) => findings.map(({ summary, evidence }) => [summary, evidence]);
  expect(said(again.report)).toEqual(said(live.report));
  expect(again.report.findings).toEqual(bundle.report.findings);
});

it('asks for at most 60 logs of 1,000 crashing pods', async () => {
  await load(Array.from({ length: 1000 }, (_, n) => crashingPod(`b/web-${n}`)));
  const { report, logRequests } = await look(await open());
  expect(report.findings).toHaveLength(1001);
  expect(logRequests).toBeGreaterThan(0);
  expect(logRequests).toBeLessThanOrEqual(60);
});
