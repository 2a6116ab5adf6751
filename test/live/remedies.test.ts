import { describe, expect, it } from 'vitest';
import { applicationRelease, failing, NO_WAIT, REMEDIATING } from '../support/builders/releases.js';
import { loopingVm, vmDisk, vmInstance } from '../support/builders/vms.js';
import { doctorJson, kubectl, loadOnly, shell } from './support/cluster.js';

async function releases() {
  const { items } = JSON.parse((await kubectl(['get', 'helmreleases', '-A', '-o', 'json'])).stdout);
  return new Map(items.map((item) => [`${item.metadata.namespace}/${item.metadata.name}`, item]));
}

/** Runs the first command of the incident with that title as printed, and returns the releases that changed. */
async function paste(title, args = []) {
  const { report } = await doctorJson(args);
  const { command } = report.incidents.find((incident) => title.test(incident.title)).remediation[0];
  const before = await releases();
  expect(await shell(command)).toMatchObject({ status: 0, stderr: '' });
  const changed = [...(await releases())].filter(
    ([path, { metadata }]) => metadata.resourceVersion !== before.get(path).metadata.resourceVersion,
  );
  return { command, changed: Object.fromEntries(changed.map(([path, { spec }]) => [path, spec])) };
}

const cluster = [
  ...loopingVm('tenant-a/web').all,
  ...loopingVm('tenant-a/db').all,
  ...loopingVm('tenant-b/web').all,
  ...vmInstance('tenant-b/fixed', { release: NO_WAIT }).all,
  ...vmInstance('tenant-b/legacy', { release: { spec: { waitStrategy: { name: 'legacy' } } } }).all,
  ...vmDisk('tenant-a/web').all,
  applicationRelease('tenant-a/postgres-orders', 'Postgres', 'orders', failing('boom', 12)),
  applicationRelease('tenant-a/redis-old', 'Redis', 'old', REMEDIATING),
  applicationRelease('tenant-b/redis-old', 'Redis', 'old', REMEDIATING),
];

describe('a pipeline, pasted as printed', () => {
  it('turns off the wait of the VM releases that still wait, and changes no other release', async () => {
    // Up to four releases are named, and only more are selected.
    await loadOnly([...cluster, ...loopingVm('tenant-b/a').all, ...loopingVm('tenant-b/b').all]);
    const { command, changed } = await paste(/VM releases loop/);
    expect(changed).toEqual({
      'tenant-a/vm-instance-db': expect.objectContaining({
        upgrade: expect.objectContaining({ disableWait: true, timeout: '10m0s' }),
      }),
      'tenant-a/vm-instance-web': expect.objectContaining({ install: expect.objectContaining({ disableWait: true }) }),
      'tenant-b/vm-instance-a': expect.anything(),
      'tenant-b/vm-instance-b': expect.anything(),
      'tenant-b/vm-instance-web': expect.anything(),
    });
    expect(await shell(command)).toMatchObject({ status: 0, stdout: '' });
  });

  it('stays inside the namespace that was diagnosed', async () => {
    await loadOnly(cluster);
    const { changed } = await paste(/VM releases loop/, ['-n', 'tenant-a']);
    expect(Object.keys(changed)).toEqual(['tenant-a/vm-instance-db', 'tenant-a/vm-instance-web']);
  });

  it('adds the retry strategy only to releases that would roll back', async () => {
    await loadOnly(cluster);
    expect(Object.keys((await paste(/will roll back/)).changed)).toEqual(['tenant-a/redis-old', 'tenant-b/redis-old']);
  });
});
