import { describe, expect, it } from 'vitest';
import { volumeLeftBehind } from '../../../src/checks/storage/volume-left-behind.js';
import { PersistentVolume } from '../../../src/resources/kinds/storage.js';
import { claimIn } from '../../support/builders/cluster.js';
import { ago, object } from '../../support/builders/object.js';
import { warningEvent } from '../../support/builders/workloads.js';
import { findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const volume = (phase, policy, since, name = 'pvc-1') =>
  object(PersistentVolume, name, {
    spec: {
      csi: { driver: 'linstor.csi.linbit.com' },
      persistentVolumeReclaimPolicy: policy,
      claimRef: { namespace: 'tenant-a', name: 'data' },
    },
    status: { phase, lastPhaseTransitionTime: since && ago(since) },
  });
const refused = (message) => warningEvent(volume('Released', 'Delete', '1m'), 'VolumeFailedDelete', message);

describe('volume-left-behind', () => {
  it.each([
    ['a bound volume', [volume('Bound', 'Delete', '9d')]],
    [
      'a deletion under way',
      [volume('Released', 'Delete', '1m'), refused('persistentvolume pvc-1 is still attached to node n1')],
    ],
    [
      'a retained volume that a claim waits for',
      [volume('Released', 'Retain', '30d'), claimIn('Pending', 'tenant-a/new', { spec: { volumeName: 'pvc-1' } })],
    ],
    ['an undated release', [volume('Released', 'Delete', undefined)]],
    ['a volume that was retained lately', [volume('Released', 'Retain', '2d')]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(volumeLeftBehind, objects)).toEqual([]);
  });

  it.each([volume('Failed', 'Delete', undefined), volume('Released', 'Delete', '1h')])(
    'warns about volume %#',
    (subject) => {
      expect(findingOf(volumeLeftBehind, [subject]).severity).toBe('warning');
    },
  );

  it("quotes the driver's refusal early", () => {
    const finding = findingOf(volumeLeftBehind, [volume('Released', 'Delete', '1m'), refused('it has snapshots')]);
    expect([finding.early, said(finding)]).toEqual([true, expect.stringContaining('it has snapshots')]);
  });

  it('mentions retained volumes once, and deletes none unasked', () => {
    const report = reportOf(['a', 'b'].map((name) => volume('Released', 'Retain', '30d', name)));
    expect(report.incidents).toMatchObject([{ severity: 'info', remediation: [{ effect: 'read' }] }]);
    expect(report.findings[0].remediation).toMatchObject([{ risk: 'destructive', onlyIf: 'nobody needs its data' }]);
  });
});
