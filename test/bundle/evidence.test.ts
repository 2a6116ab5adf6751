import { expect, it } from 'vitest';
import { Session } from '../../src/app/session.js';
import { makeBundle } from '../../src/bundle/index.js';
import { NOW } from '../support/builders/object.js';
import { scratchFile } from '../support/cli.js';
import { askingCheck, crashingPod } from '../support/crashing.js';
import { snapshotOf } from '../support/diagnose.js';
import { folderOf, jsonOf, listOf, unpacked } from '../support/dumps.js';

const POD = crashingPod('tenant-a/web');
const EXPORTER = { of: 'pod', namespace: 'system', name: 'exporter', port: 9942, families: ['free'] } as const;
const wanting = (request = EXPORTER) => [askingCheck(undefined, { metrics: () => [request] })];

async function diagnosed(path: string, checks = wanting()) {
  const session = await Session.open({ from: [path] }, { checks });
  const snapshot = await session.read();
  return { snapshot, report: session.diagnose(snapshot).report };
}

async function bundleWith(reply: string | Error, namespace?: string) {
  const diagnosis = { checks: wanting(), namespace };
  const snapshot = snapshotOf([POD], { ...diagnosis, metrics: { 'system/exporter': reply } });
  const { archive, report } = await makeBundle(snapshot, { diagnosis, toolVersion: '0.0.0' });
  return { path: scratchFile('bundle', archive), report };
}

it("keeps samples, and under -n none of another tenant's", async () => {
  const { path } = await bundleWith('free{namespace="tenant-a"} 1\nfree{namespace="tenant-b"} 2\n', 'tenant-a');
  expect((await diagnosed(path)).snapshot.evidence.scrape(EXPORTER)?.samples).toEqual([
    { name: 'free', labels: { namespace: 'tenant-a' }, value: 1 },
  ]);
});

it('gives the note on a refused scrape again, once', async () => {
  const { path, report } = await bundleWith(new Error('forbidden'));
  expect(report.notes).toContain('Could not read the metrics of system/exporter: forbidden.');
  expect((await diagnosed(path)).report).toEqual(report);
});

it('does not let a bundle answer for families that it did not keep', async () => {
  const { path } = await bundleWith('free 1\nused 2\n');
  const { snapshot, report } = await diagnosed(path, wanting({ ...EXPORTER, families: ['used'] }));
  expect(snapshot.evidence.scrapes).toEqual([]);
  expect(report.notes).toContainEqual(expect.stringMatching(/^Metrics that some checks want were not read/));
});

it("copies a dump's logs, scrubbed, and quotes them as its own report does", async () => {
  const folder = folderOf({
    'pods.json': jsonOf(listOf([POD])),
    'logs/tenant-a/web/main.previous.log': 'FATAL refused DB_PASS=hunter22\n',
  });
  const session = await Session.open({ from: [folder], now: NOW, logs: false }, { checks: wanting() });
  const options = { diagnosis: session.options, toolVersion: '0.0.0', logsFrom: session.source };
  const { archive, report } = await makeBundle(await session.read(), options);
  expect(JSON.stringify(await unpacked(archive))).not.toContain('hunter22');
  expect(report.findings[0].evidence).toContain('Log of web/main (previous run): FATAL refused DB_PASS=[redacted]');
  expect((await diagnosed(scratchFile('bundle', archive))).report).toEqual(report);
});
