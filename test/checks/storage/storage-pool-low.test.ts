import { describe, expect, it } from 'vitest';
import { storagePoolLow } from '../../../src/checks/storage/storage-pool-low.js';
import { claimIn } from '../../support/builders/cluster.js';
import { annotations } from '../../support/builders/object.js';
import { offline, satellite } from '../../support/builders/services.js';
import { linstorPod } from '../../support/builders/storage.js';
import { warningEvent } from '../../support/builders/workloads.js';
import { causesOf, findingOf, findingsOf, reportOf } from '../../support/diagnose.js';

function pool(node, freeGi, { driver = 'ZFS', totalGi = 1000, errors = 0 } = {}) {
  const labels = `{storage_pool="data",node="${node}",driver="${driver}",backing_pool="data"}`;
  return `linstor_storage_pool_capacity_free_bytes${labels} ${freeGi * 1024 ** 3}
linstor_storage_pool_capacity_total_bytes${labels} ${totalGi * 1024 ** 3}
linstor_storage_pool_error_count${labels} ${errors}\n`;
}
const controller = linstorPod('controller', 'n1');
const telling = (...pools) => ({ metrics: { 'cozy-linstor/linstor-controller-n1': pools.join('') } });

describe('storage-pool-low', () => {
  it.each([
    ['a pool with room', satellite('n1'), pool('n1', 200)],
    ['a diskless pool', satellite('n1'), pool('n1', 0, { driver: 'DISKLESS', totalGi: 0 })],
    ['a pool that was not measured', satellite('n1'), pool('n1', NaN)],
    ['an offline satellite', satellite('n1', offline('1h')), pool('n1', 0, { errors: 1 })],
  ])('is quiet about %s', (_, subject, text) => {
    expect(findingsOf(storagePoolLow, [controller, subject], telling(text))).toEqual([]);
  });

  it.each([
    ['warning', 'has only 150Gi of 1000Gi free (15%)', pool('n1', 150)],
    ['critical', 'has only 0B of 1000Gi free (0%)', pool('n1', 0)],
    ['warning', 'reports errors', pool('n1', NaN, { errors: 2 })],
  ])('is %s when a pool %s', (severity, words, text) => {
    expect(findingOf(storagePoolLow, [controller, satellite('n1')], telling(text))).toMatchObject({
      severity,
      summary: `Storage pool data on n1 ${words}.`,
    });
  });

  it('explains a claim that finds no room, in one incident for all nodes', () => {
    const claim = claimIn(
      'Pending',
      'tenant-a/data',
      annotations({ 'volume.kubernetes.io/storage-provisioner': 'linstor.csi.linbit.com' }),
    );
    const refusal = warningEvent(claim, 'ProvisioningFailed', 'Not enough available nodes');
    const report = reportOf(
      [controller, satellite('n1'), satellite('n2'), claim, refusal],
      telling(pool('n1', 1), pool('n2', 2)),
    );
    expect(causesOf(report, 'volume-pending')).toEqual(['storage-pool-low', 'storage-pool-low']);
    expect(report.incidents).toHaveLength(1);
  });
});
