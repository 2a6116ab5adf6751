import { describe, expect, it } from 'vitest';
import { diskNotPopulated } from '../../../src/checks/vms/disk-not-populated.js';
import { PersistentVolumeClaim } from '../../../src/resources/kinds/storage.js';
import { DataVolume } from '../../../src/resources/kinds/kubevirt.js';
import { ago, condition, conditions, created, object, patched } from '../../support/builders/object.js';
import { down, vmDisk, vmInstance } from '../../support/builders/vms.js';
import { cozystack, pod } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf, said } from '../../support/diagnose.js';

const disk = (phase, age, ...patches) => vmDisk('tenant-a/web', phase, age, ...patches).all;
const running = (since, progress = '40%') =>
  patched({ status: { progress } }, conditions(condition('Running', 'True', since)));
const restarts = (restartCount) => ({ status: { restartCount } });
const user = (age) => vmInstance('tenant-a/web', { vm: down('Provisioning', age), vmi: created(age) }).all;
const CLONE = { spec: { source: { http: undefined, pvc: { namespace: 'cozy-public', name: 'ubuntu' } } } };
const image = (storageClassName) => object(PersistentVolumeClaim, 'cozy-public/ubuntu', { spec: { storageClassName } });

describe('disk-not-populated', () => {
  it.each([
    ['a populated disk whose importer once restarted', disk('Succeeded', '9d', restarts(40))],
    ['a slow import past its restarts', disk('ImportInProgress', '4h', restarts(3), running('3h', '63%'))],
    ['a disk that no VM has used', disk('WaitForFirstConsumer', '11d')],
    ['an old disk whose first VM has just started', [...disk('ImportScheduled', '11d'), ...user('2m')]],
    ['an upload that nobody waits for', disk('UploadReady', '2d', running('2d', 'N/A'))],
    ['a young clone across classes', [...disk('CSICloneInProgress', '10m', CLONE), image('local')]],
    ['a clone within its class', [...disk('CSICloneInProgress', '30m', CLONE), image('replicated')]],
  ])('is quiet for %s', (_, objects) => {
    expect(findingsOf(diskNotPopulated, objects)).toEqual([]);
  });

  it.each([
    ['info', 'does not know', disk('SomethingNew', '2d')],
    ['warning', 'its phase is Failed', disk('Failed', '1m')],
    ['warning', 'failed 3 times', disk('ImportInProgress', '2m', restarts(3), running('5s'))],
    [
      'warning',
      'ImagePullFailed',
      disk('ImportScheduled', '11m', conditions(condition('Running', 'False', '1m', 'ImagePullFailed'))),
    ],
    [
      'warning',
      'ErrExceededQuota',
      disk('Pending', '6m', conditions(condition('Bound', 'False', '6m', 'ErrExceededQuota'))),
    ],
    [
      'warning',
      'from class local into class replicated',
      [...disk('PrepClaimInProgress', '16m', CLONE), image('local')],
    ],
    ['warning', 'no transfer is running', disk('', '61m')],
    ['warning', 'is at 0.2%', disk('ImportInProgress', '3h', running('3h', '0.20%'))],
    ['warning', 'has run for 1d1h', disk('ImportInProgress', '25h', running('25h'))],
    ['critical', 'nobody has uploaded', [...disk('UploadReady', '2h'), ...user('2h')]],
  ])('is %s and says "%s"', (severity, fact, objects) => {
    const finding = findingOf(diskNotPopulated, objects);
    expect([finding.severity, said(finding)]).toEqual([severity, expect.stringContaining(fact)]);
  });

  it("quotes the pod's last error while the importer runs again, and marks the deletion destructive", () => {
    const { all, claim } = vmDisk('tenant-a/web', 'ImportInProgress', '2h', restarts(31), running('2s'));
    const importer = pod(`tenant-a/importer-prime-${claim.metadata.uid}`, {
      status: { containerStatuses: [{ lastState: { terminated: { message: 'got 404' } } }] },
    });
    const finding = findingOf(diskNotPopulated, [...all, importer]);
    expect(said(finding)).toContain('got 404');
    expect(finding.remediation.find(({ command }) => command?.includes('delete'))).toMatchObject({
      risk: 'destructive',
      command: 'kubectl -n tenant-a delete vmdisks.apps.cozystack.io web --wait=false',
      onlyIf: 'the URL or the size is wrong, and you have saved the spec',
    });
  });

  it.each([
    ['Running', 'Error'],
    ['Bound', 'ErrExceededQuota'],
  ])('shows a young %s=False (%s) early', (type, reason) => {
    const objects = disk('ImportInProgress', '2m', conditions(condition(type, 'False', '1m', reason)));
    expect(findingOf(diskNotPopulated, objects)).toMatchObject({ severity: 'info', early: true, since: ago('2m') });
  });

  it.each([
    ['1.5.4', false],
    ['1.6.2', true],
  ])('on %s, offers the value cloneStrategyOverride: %s', (version, offers) => {
    const objects = [cozystack(version), ...disk('PrepClaimInProgress', '16m', CLONE), image('local')];
    expect(JSON.stringify(findingOf(diskNotPopulated, objects)).includes('cloneStrategyOverride')).toBe(offers);
  });

  it("quotes the importer's log", () => {
    const { all, claim } = vmDisk('tenant-a/web', 'ImportInProgress', '2h', restarts(31), running('2s'));
    const name = `tenant-a/importer-prime-${claim.metadata.uid}`;
    const importer = pod(name, {
      spec: { containers: [{ name: 'importer' }] },
      status: {
        containerStatuses: [{ name: 'importer', restartCount: 31, lastState: { terminated: { exitCode: 1 } } }],
      },
    });
    const logs = { [`${name}/importer.previous`]: 'E0828 13:59:00.000000 1 importer.go:1] x509: unknown authority' };
    expect(said(findingOf(diskNotPopulated, [...all, importer], { logs }))).toContain('x509: unknown authority');
  });

  it('lays a clone that waits to the image that never imported, and deletes nothing', () => {
    const golden = object(DataVolume, 'cozy-public/ubuntu', { status: { phase: 'ImportInProgress', restartCount: 9 } });
    const [root, clone] = findingsOf(diskNotPopulated, [
      ...disk('CloneScheduled', '2h', CLONE),
      image('local'),
      golden,
    ]);
    expect(clone.summary).toContain('its source cozy-public/ubuntu has no data yet');
    expect(clone.causedBy).toEqual([root.id]);
    expect(commandsOf(clone).join()).not.toContain('delete');
  });

  it('prints no deletion for a lost claim, which may have held data', () => {
    expect(commandsOf(findingOf(diskNotPopulated, disk('Failed', '9d'))).join()).not.toContain('delete');
  });

  it('tells a stuck import from a slow one by the previous runs', () => {
    const seen = (value) => ({
      previous: {
        'disk-not-populated:DataVolume.cdi.kubevirt.io/tenant-a/vm-disk-web': {
          value,
          since: ago('75m'),
          at: ago('15m'),
        },
      },
    });
    const objects = disk('ImportInProgress', '3h', running('3h', '40.00%'));
    expect(findingsOf(diskNotPopulated, objects, seen(39))).toEqual([]);
    expect(findingOf(diskNotPopulated, objects, seen(40)).summary).toContain('stayed at 40% for 1h15m');
  });
});
