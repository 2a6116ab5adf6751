import { readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { Event, Namespace } from '../../src/resources/kinds/core.js';
import { Node } from '../../src/resources/kinds/node.js';
import { HelmRelease } from '../../src/resources/kinds/helm-release.js';
import { Pod } from '../../src/resources/kinds/workloads.js';
import { condition, conditions, labels, object } from '../support/builders/object.js';
import type { Raw } from '../support/builders/object.js';
import { failing, release } from '../support/builders/releases.js';
import { deployment, pod, warningEvent } from '../support/builders/workloads.js';
import { BIN, cozy, dumpFile, ROOT, scratch, start } from '../support/cli.js';
import { folderOf, namesIn, readPaths, unpacked } from '../support/dumps.js';
import { plantedCluster } from '../support/planted.js';

const FIXTURE = join(ROOT, 'test/fixtures/bundle-v1.tar.gz');
const from = (objects: Raw[]) => ['--from', dumpFile(objects), '--assume-complete', '--now', '2026-08-28T14:00:00Z'];
const reportFrom = async (args: string[]) => JSON.parse((await cozy(['doctor', ...args, '-o', 'json'])).stdout);

async function bundled(args: string[]) {
  const cwd = scratch();
  const { status, stderr } = await cozy(['doctor', 'bundle', ...args], { cwd });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  const path = join(cwd, readdirSync(cwd).join());
  return { path, files: await unpacked(readFileSync(path)) };
}

describe('a bundle', () => {
  it('is one private file that diagnoses like its source and holds no secret', async () => {
    const source = from(plantedCluster());
    const [{ path, files }, direct] = await Promise.all([bundled(source), reportFrom(source)]);
    expect(path).toMatch(/\/cozy-bundle-20260828T140000Z\.tar\.gz$/);
    expect(statSync(path).mode & 0o777).toBe(0o600);
    expect(direct.findings.length).toBeGreaterThan(3);
    expect(await reportFrom(['--from', path])).toEqual({ ...direct, clock: 'capture' });
    expect(JSON.parse(files['report.json'])).toEqual({ ...direct, clock: 'capture' });
    expect(Object.values(files).join('\n')).not.toContain('PLANTED');
    expect(files['README.md']).toMatch(/vm-instance-web[^]*What was removed/);
    expect(loadAll(files['objects/tenant-a/pods.yaml'])).toMatchObject([{ kind: 'Pod', metadata: { name: 'alerta' } }]);
    expect(JSON.parse(files['manifest.json'])).toMatchObject({
      formatVersion: 1,
      capturedAt: '2026-08-28T14:00:00Z',
      cluster: { cozystackVersion: '1.6.1' },
    });
    expect((await reportFrom(['upgrade', '--to', '1.7.0', '--from', path])).notChecked).toEqual([]);
  });

  it('of one tenant holds nothing of another', async () => {
    const node = object(
      Node,
      'node-1',
      conditions(condition('Ready', 'False', '1h', 'Down', 'stuck on volume payroll of tenant-other')),
      labels({ zone: 'a' }),
      {
        metadata: { annotations: { 'example.org/tenant-other': 'x' } },
        status: { images: [{ names: ['example.org/payroll'] }] },
      },
    );
    const { path, files } = await bundled([
      ...from([
        ...plantedCluster(),
        node,
        object(Namespace, 'tenant-other'),
        release('tenant-other/payroll', failing('no', 9)),
        release('tenant-root/tenant-other'),
        pod('tenant-other/payroll'),
        deployment(
          'cozy-fluxcd/helm-controller-shard0',
          {},
          conditions(condition('Available', 'False', '1h', 'Busy', 'on tenant-other/payroll')),
        ),
        pod('cozy-fluxcd/helper-tenant-other-payroll'),
        warningEvent(pod('cozy-fluxcd/flux'), 'Failed', 'cannot reconcile payroll in tenant-other'),
        warningEvent(pod('tenant-a/alerta'), 'Preempted', 'Preempted by tenant-other/payroll'),
      ]),
      ...['-n', 'tenant-a'],
    ]);
    expect(JSON.stringify(files).match(/.{0,60}(tenant-other|payroll)/g)).toBeNull();
    expect(Object.keys(files)).toEqual(
      expect.arrayContaining(['objects/_cluster/nodes.yaml', 'objects/cozy-system/deployments.apps.yaml']),
    );
    const report = await reportFrom(['--from', path]);
    expect(report).toMatchObject({ namespace: 'tenant-a', notChecked: [] });
    expect(report).toEqual(JSON.parse(files['report.json']));
    await expect(readPaths([path], { namespace: 'tenant-other' })).rejects.toThrow('of the namespace tenant-a alone');
  });

  it('keeps the gaps of its source, and no name can steer where it unpacks', async () => {
    const { path, files } = await bundled([
      '--from',
      dumpFile([release('tenant-a/web', { metadata: { namespace: '../../x' } })]),
    ]);
    expect(Object.keys(files).filter((name) => name.split('/').includes('..'))).toEqual([]);
    expect((await readPaths([path], { assumeComplete: true })).coverage(Pod).reason).toBe('the dump holds no pods');
  });
});

describe('saving', () => {
  const bundleTo = (file: string, ...more: string[]) => [
    'doctor',
    'bundle',
    '--from',
    FIXTURE,
    '--file',
    file,
    ...more,
  ];

  it('replaces a file only with --force, and never through a link', async () => {
    const folder = scratch();
    const [path, link] = [join(folder, 'b.tar.gz'), join(folder, 'link')];
    writeFileSync(path, 'mine', { mode: 0o644 });
    symlinkSync(path, link);
    expect(await cozy(bundleTo(path))).toMatchObject({ status: 2, stderr: expect.stringContaining('--force') });
    expect(await cozy(bundleTo(link, '--force'))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('not a regular file'),
    });
    expect(readFileSync(path, 'utf8')).toBe('mine');
    expect((await cozy(bundleTo(path, '--force'))).status).toBe(0);
    expect(statSync(path).mode & 0o777).toBe(0o600);
    expect(readdirSync(folder)).toEqual(['b.tar.gz', 'link']);
  });

  it('leaves nothing when the write fails half way', async () => {
    const cwd = scratch();
    const limited = ['-c', 'ulimit -f 4 && exec "$@"', 'sh', process.execPath, BIN, ...bundleTo('b.tar.gz')];
    expect(await start('sh', limited, { cwd }).finished).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Cannot write b.tar.gz'),
    });
    expect(readdirSync(cwd)).toEqual([]);
  });

  it('leaves nothing after Ctrl-C during the write', async () => {
    const cwd = scratch();
    // Holds the write at its last step, and interrupts it there.
    const interrupt = `import { open } from 'node:fs/promises';
      const file = await open(process.execPath);
      Object.getPrototypeOf(file).sync = () => new Promise((resume) => { setTimeout(resume, 30000); process.kill(process.pid, 'SIGINT'); });
      await file.close();`;
    const args = ['--import', `data:text/javascript,${encodeURIComponent(interrupt)}`, BIN, ...bundleTo('b.tar.gz')];
    expect((await start(process.execPath, args, { cwd }).finished).signal).toBe('SIGINT');
    expect(readdirSync(cwd)).toEqual([]);
  });
});

// The fixture is never written again: bundles of this format are in people's tickets.
describe('a bundle of format version 1', () => {
  async function edited(edit: (manifest: Raw, files: Record<string, string>) => void) {
    const files = await unpacked(readFileSync(FIXTURE));
    const manifest = JSON.parse(files['manifest.json']);
    edit(manifest, files);
    return readPaths([folderOf({ ...files, 'manifest.json': JSON.stringify(manifest) })]);
  }

  it('opens, packed or not, and still shows its faults', async () => {
    const snapshot = await readPaths([FIXTURE]);
    expect(namesIn(snapshot)).toEqual(
      expect.arrayContaining(['HelmRelease tenant-a/vm-instance-web', 'VirtualMachine tenant-a/vm-instance-web']),
    );
    expect(snapshot.knowsAll(HelmRelease)).toBe(true);
    expect((await edited(() => undefined)).objects).toEqual(snapshot.objects);
    const report = await reportFrom(['--from', FIXTURE]);
    expect(report).toMatchObject({
      generatedAt: '2026-08-28T14:00:00Z',
      clock: 'capture',
      cluster: { cozystackVersion: '1.6.1' },
    });
    expect(report.findings.map(({ check, resource }: Raw) => `${check} ${resource.name}`)).toEqual(
      expect.arrayContaining(['release-loop vm-instance-web', 'vm-generation-lag vm-instance-web']),
    );
  });

  it('has a kind that it did not record as unreadable, not as absent', async () => {
    const snapshot = await edited(
      (manifest) => (manifest.readings = manifest.readings.filter(({ kind }: Raw) => kind !== Event.id)),
    );
    expect(snapshot.coverage(Event, { fields: 'type=Warning' })).toMatchObject({
      state: 'unreadable',
      reason: 'the bundle did not record events',
    });
  });

  it.each<[string, Parameters<typeof edited>[0]]>([
    ['format version 2, and this release reads up to 1', (manifest) => (manifest.formatVersion = 2)],
    ['has no valid readings', (manifest) => (manifest.readings = [{ kind: 'Pod', state: 'fine' }])],
    [
      'objects/tenant-a/pods.yaml does not match its checksum',
      (_, files) => (files['objects/tenant-a/pods.yaml'] += '\n'),
    ],
    ['objects/tenant-a/pods.yaml is missing', (_, files) => delete files['objects/tenant-a/pods.yaml']],
  ])('is refused: %s', async (cause, edit) => {
    await expect(edited(edit)).rejects.toThrow(cause);
  });

  it('is not mixed with other dumps', async () => {
    await expect(readPaths([FIXTURE, dumpFile([pod('a/b')])])).rejects.toThrow('cannot be read together');
  });
});
