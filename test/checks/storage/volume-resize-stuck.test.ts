import { describe, expect, it } from 'vitest';
import { volumeResizeStuck } from '../../../src/checks/storage/volume-resize-stuck.js';
import { StatefulSet } from '../../../src/resources/kinds/workloads.js';
import { claimIn, mounting } from '../../support/builders/cluster.js';
import {
  ago,
  condition,
  conditions,
  created,
  labels,
  object,
  ownedBy,
  patched,
} from '../../support/builders/object.js';
import { pod, warningEvent } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf, said } from '../../support/diagnose.js';

const claim = (storage, type?, since?) =>
  claimIn(
    'Bound',
    'tenant-a/data',
    { status: { capacity: { storage } } },
    type ? conditions(condition(type, 'True', since)) : {},
  );
const user = (...patches) =>
  pod('tenant-a/db-0', mounting('data'), ownedBy(object(StatefulSet, 'tenant-a/db')), ...patches);
const unmounted = claim('5Gi', 'FileSystemResizePending', '2d');

describe('volume-resize-stuck', () => {
  it.each([
    ['a volume that was rounded up', [claim('10244Mi')]],
    ['a request that nothing dates', [claim('5Gi')]],
    ['a resize under way', [claim('5Gi', 'Resizing', '2m'), user()]],
    ['a claim that waits for its next mount', [unmounted]],
    ['a pod that has just mounted it', [unmounted, user(created('30s'))]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(volumeResizeStuck, objects)).toEqual([]);
  });

  it('dates a resize that is retried from its first failure', () => {
    const retried = claim('5Gi', 'Resizing', '10s');
    const failure = (first) =>
      patched(warningEvent(retried, 'VolumeResizeFailed', 'no room'), { firstTimestamp: ago(first) });
    const finding = findingOf(volumeResizeStuck, [retried, failure('3h')]);
    expect([finding.severity, said(finding)]).toEqual([
      'warning',
      expect.stringMatching(/10Gi and still has 5Gi after 3h.*no room/s),
    ]);
    expect(findingOf(volumeResizeStuck, [retried, failure('1m')]).early).toBe(true);
  });

  it("replaces the pod whose filesystem has not grown, but never a VM's", () => {
    const commands = (...patches) => commandsOf(findingOf(volumeResizeStuck, [unmounted, user(...patches)])).join();
    expect(commands()).toContain('delete pod db-0');
    expect(commands(labels({ 'kubevirt.io': 'virt-launcher' }))).not.toContain('delete');
  });
});
