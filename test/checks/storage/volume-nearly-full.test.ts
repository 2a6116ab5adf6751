import { describe, expect, it } from 'vitest';
import { volumeNearlyFull } from '../../../src/checks/storage/volume-nearly-full.js';
import { diagnose } from '../../../src/diagnosis/diagnose.js';
import { usageMetrics } from '../../../src/facts/storage/usage.js';
import { DataVolume } from '../../../src/resources/kinds/kubevirt.js';
import { Service } from '../../../src/resources/kinds/network.js';
import { StorageClass } from '../../../src/resources/kinds/storage.js';
import { Evidence } from '../../../src/snapshot/evidence.js';
import { Snapshot } from '../../../src/snapshot/snapshot.js';
import { claimIn } from '../../support/builders/cluster.js';
import { object, ownedBy } from '../../support/builders/object.js';
import { commandsOf, snapshotOf } from '../../support/diagnose.js';

const HOUR = 3600;
const vmselect = (...patches) => object(Service, 'tenant-root/vmselect-shortterm', ...patches);
const claim = (...patches) =>
  claimIn('Bound', 'tenant-a/data', { status: { capacity: { storage: '10Gi' } } }, ...patches);

/** The three queries go to one Service, so each is answered here by itself. */
function findingsWith({ space, inodes, seconds }: Record<string, number>, objects = [claim()]) {
  const checks = [volumeNearlyFull];
  const snapshot = snapshotOf([vmselect(), ...objects], { checks });
  const scrapes = usageMetrics(snapshot).map((request) => {
    const query = request.query?.query ?? '';
    const value = query.includes('deriv') ? seconds : query.includes('inodes') ? inodes : space;
    const labels = { namespace: 'tenant-a', persistentvolumeclaim: 'data' };
    return { request, state: 'complete' as const, samples: value === undefined ? [] : [{ name: '', labels, value }] };
  });
  const { readings, origin, kinds } = snapshot;
  const informed = new Snapshot(snapshot.objects, readings, origin, kinds, new Evidence([], scrapes));
  return diagnose(informed, { checks }).report.findings;
}

describe('volume-nearly-full', () => {
  it.each([
    ['a volume with room', {}],
    ['a steady volume', { space: 15 }],
    ['a volume that fills slowly', { space: 15, seconds: 72 * HOUR }],
    ['a steep start', { space: 45, seconds: 2 * HOUR }],
  ])('is quiet about %s', (_, usage) => {
    expect(findingsWith(usage)).toEqual([]);
  });

  it("is quiet about a VM's disk", () => {
    expect(findingsWith({ space: 1 }, [claim(ownedBy(object(DataVolume, 'tenant-a/data')))])).toEqual([]);
  });

  it.each([
    ['warning', '8% of its space left.', { space: 8.9 }],
    ['warning', '20% of its space left, and fills in about 5h.', { space: 20, seconds: 5 * HOUR }],
    ['critical', '0% of its inodes left.', { inodes: 0 }],
  ])('is %s with %s', (severity, words, usage) => {
    expect(findingsWith(usage)).toMatchObject([{ severity, summary: expect.stringContaining(words) }]);
  });

  it('grows the claim once, and only where its class can', () => {
    const commands = (...objects) => findingsWith({ space: 1 }, objects).flatMap(commandsOf).join();
    expect(commands(claim())).toContain('"storage":"15Gi"');
    expect(commands(claim({ spec: { resources: { requests: { storage: '15Gi' } } } }))).toBe('');
    expect(commands(claim(), object(StorageClass, 'replicated'))).toBe('');
  });

  it('never queries an alias', () => {
    expect(usageMetrics(snapshotOf([vmselect({ spec: { type: 'ExternalName' } })]))).toEqual([]);
  });
});
