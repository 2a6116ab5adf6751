import { describe, expect, it } from 'vitest';
import { storageNodeOffline } from '../../../src/checks/storage/storage-node-offline.js';
import { Certificate } from '../../../src/resources/kinds/certificates.js';
import { StorageClass } from '../../../src/resources/kinds/storage.js';
import { DaemonSet } from '../../../src/resources/kinds/workloads.js';
import { linstorPod, reactor, scraping } from '../../support/builders/storage.js';
import { ago, condition, conditions, created, object } from '../../support/builders/object.js';
import {
  claim,
  CORDONED,
  degraded,
  etcd,
  etcdMember,
  headsOf,
  inPhase,
  instance,
  linstorCluster,
  node,
  offline,
  onNode,
  postgres,
  satellite,
  silent,
  unready,
} from '../../support/builders/services.js';
import { warningEvent } from '../../support/builders/workloads.js';
import { causesOf, commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const storageClass = object(StorageClass, 'replicated', {
  provisioner: 'linstor.csi.linbit.com',
  volumeBindingMode: 'Immediate',
});
const unprovisioned = (message) => {
  const pending = claim('tenant-a/data', 'Pending');
  return [storageClass, pending, warningEvent(pending, 'ProvisioningFailed', message)];
};

describe('storage-node-offline', () => {
  it.each([
    ['online storage', [linstorCluster(), satellite('n1')]],
    [
      'a restart',
      [linstorCluster(offline('4m')), satellite('n1', offline('4m')), linstorPod('controller', 'n2', created('3m'))],
    ],
    ['a planned reboot', [satellite('n1', offline('12m')), node('n1', CORDONED, silent('12m'))]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(storageNodeOffline, objects)).toEqual([]);
  });

  it('notes the blind spot where LINSTOR is installed, with a command for the same cluster', () => {
    const notes = (objects) =>
      reportOf(objects, { checks: [storageNodeOffline], origin: { target: { context: 'prod' } } }).notes;
    expect(notes([])).toEqual([]);
    expect(notes([linstorCluster()])).toEqual([
      'The state of DRBD replicas was not checked: kubectl --context prod -n cozy-linstor exec deploy/linstor-controller -- linstor resource list --faulty',
    ]);
  });

  it('offers a restart only on a node that is up', () => {
    const daemonSet = object(DaemonSet, 'cozy-linstor/linstor-satellite.n1');
    const commands = (host) =>
      commandsOf(findingOf(storageNodeOffline, [satellite('n1', offline('6m')), daemonSet, host])).join();
    expect(commands(node('n1'))).toContain('rollout restart daemonset/linstor-satellite.n1');
    expect(commands(node('n1', silent('6m')))).not.toContain('restart');
  });

  it('shows a satellite that has just dropped off early', () => {
    const finding = findingOf(storageNodeOffline, [satellite('n1', offline('1m')), linstorPod('satellite', 'n1')]);
    expect(finding).toMatchObject({ early: true, since: ago('1m') });
  });

  it('restarts a satellite without a condition only when it has outlived its certificate', () => {
    const mounts = { spec: { volumes: [{ name: 'tls', secret: { secretName: 'n1-tls' } }] } };
    const restartWith = (notBefore) => {
      const status = { revision: 2, notBefore: ago(notBefore), renewalTime: ago('2h'), notAfter: ago('1h') };
      const certificate = object(Certificate, 'cozy-linstor/n1', { spec: { secretName: 'n1-tls' }, status });
      const objects = [satellite('n1', offline('1h')), node('n1'), linstorPod('satellite', 'n1', mounts), certificate];
      return findingOf(storageNodeOffline, objects).remediation.find(({ operation }) => operation?.type === 'restart');
    };
    expect(restartWith('5d')).not.toHaveProperty('onlyIf');
    expect(restartWith('20d')).toHaveProperty('onlyIf');
  });

  it('notes only the nodes whose replicas were not read', () => {
    const objects = ['n1', 'n2'].flatMap((name) => [satellite(name), linstorPod('satellite', name)]);
    const notes = (texts) => reportOf(objects, scraping(texts)).notes.filter((note) => note.includes('DRBD'));
    expect(notes({ n1: reactor({}), n2: reactor({}) })).toEqual([]);
    expect(notes({ n1: reactor({}) })).toEqual([expect.stringContaining('replicas on n2 was not checked')]);
  });

  it('quotes the pool error of a satellite that is online', () => {
    const broken = conditions(
      condition('Available', 'True'),
      condition('Configured', 'False', '1h', 'Error', 'zpool data not found'),
    );
    expect(said(findingOf(storageNodeOffline, [satellite('n1', broken)]))).toContain('zpool data not found');
  });

  it('puts the controller at the head of every satellite, and never restarts it', () => {
    const report = reportOf([
      linstorCluster(offline('6m')),
      satellite('n1', offline('6m')),
      satellite('n2', offline('6m')),
    ]);
    expect(report.incidents).toMatchObject([{ severity: 'critical', title: expect.stringContaining('controller') }]);
    expect(commandsOf(report.incidents[0]).join()).not.toMatch(/restart|delete|lost/);
  });

  it('explains a claim that lacks nodes, and not one whose class is wrong', () => {
    const heads = (message) => headsOf(reportOf([satellite('n1', offline('1h')), ...unprovisioned(message)])).sort();
    expect(heads('Not enough available nodes')).toEqual(['storage-node-offline']);
    expect(heads('RWX volumes require a DRBD layer')).toEqual(['storage-node-offline', 'volume-pending']);
  });

  it('explains the claims that wait while the controller is away', () => {
    const heads = (message) => headsOf(reportOf([linstorCluster(offline('1h')), ...unprovisioned(message)]));
    expect(heads('connection refused')).toEqual(['storage-node-offline']);
    expect(heads('RWX volumes require a DRBD layer')).toEqual(['storage-node-offline', 'volume-pending']);
  });

  it('joins a dead node, with an etcd member and a Postgres replica', () => {
    const lost = [onNode('n3'), unready('26m')];
    const report = reportOf([
      node('n3', silent('26m')),
      satellite('n3', offline('25m')),
      etcd(degraded('26m')),
      etcdMember('a'),
      etcdMember('b'),
      etcdMember('c', ...lost),
      postgres(inPhase('Waiting for the instances to become active', '26m')),
      instance(1),
      instance(2, ...lost),
    ]);
    expect(headsOf(report)).toEqual(['node-not-ready']);
    expect(report.findings.map(({ check }) => check)).toEqual(
      expect.arrayContaining([storageNodeOffline.id, 'etcd-unhealthy', 'postgres-unhealthy']),
    );
    expect(report.incidents[0].tenants).toEqual(['tenant-a', 'tenant-root']);
  });

  it('prints the command that shows the state of the replicas', () => {
    const finding = findingOf(storageNodeOffline, [satellite('node-1', offline('1h'))]);
    expect(commandsOf(finding)).toContainEqual(expect.stringContaining('resource list --faulty'));
  });

  it("explains a claim whose error names the controller, although the claim's class is unknown", () => {
    const pending = claim('tenant-a/data', 'Pending');
    const error = warningEvent(pending, 'ProvisioningFailed', 'dial linstor-controller:3371: connection refused');
    expect(causesOf(reportOf([linstorCluster(offline('1h')), pending, error]), 'volume-pending')).toEqual([
      'storage-node-offline',
    ]);
  });
});
