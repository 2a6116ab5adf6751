import { describe, expect, it } from 'vitest';
import { postgresUnhealthy } from '../../../src/checks/databases/postgres-unhealthy.js';
import { CapiCluster } from '../../../src/resources/kinds/tenant-clusters.js';
import { Job } from '../../../src/resources/kinds/workloads.js';
import {
  ago,
  annotations,
  condition,
  conditions,
  created,
  labels,
  object,
  ownedBy,
  patched,
} from '../../support/builders/object.js';
import {
  CORDONED,
  crashing,
  inPhase,
  instance,
  node,
  onNode,
  postgres,
  silent,
  unready,
} from '../../support/builders/services.js';
import { cozystack, pod, warningEvent } from '../../support/builders/workloads.js';
import { causesOf, findingOf, findingsOf, reportOf } from '../../support/diagnose.js';

const WAITING = 'Waiting for the instances to become active';

describe('postgres-unhealthy', () => {
  it.each([
    ['a healthy cluster', [postgres(), instance(1), instance(2)]],
    [
      'hibernation',
      [
        postgres(
          { status: { readyInstances: undefined } },
          annotations({ 'cnpg.io/hibernation': 'on' }),
          unready('9d'),
        ),
      ],
    ],
    ['a switchover', [postgres(inPhase('Switchover in progress', '2m')), instance(1, unready('2m')), instance(2)]],
    ['a delayed update', [postgres(inPhase('Cluster upgrade delayed', '3h', 2))]],
    ['a new cluster', [postgres({ status: undefined }, created('5m'))]],
    ['a pooler that is down', [postgres(), instance('pooler', labels({ 'cnpg.io/poolerName': 'rw' }), crashing('1h'))]],
    [
      'a planned reboot',
      [
        postgres(inPhase(WAITING, '12m')),
        instance(1),
        instance(2, onNode('n3'), unready('12m')),
        node('n3', CORDONED, silent('12m')),
      ],
    ],
    ["Cluster API's Cluster", [object(CapiCluster, 'tenant-a/kubernetes-shop', unready('1h'))]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(postgresUnhealthy, objects)).toEqual([]);
  });

  it.each([
    ['warning', 'a replica is down', [postgres(inPhase(WAITING, '11m')), instance(1), instance(2, unready('11m'))]],
    ['critical', 'the primary is down', [postgres(inPhase(WAITING, '11m')), instance(1, unready('11m')), instance(2)]],
    ['critical', 'the primary is gone', [postgres(inPhase('Failing over', '11m')), instance(2)]],
    ['critical', 'the primary is down under a stale status', [postgres(), instance(1, crashing('11m')), instance(2)]],
    [
      'critical',
      'the primary ended with its node under a stale status',
      [postgres(), instance(1, unready('11m'), { status: { phase: 'Succeeded' } }), instance(2)],
    ],
    ['warning', 'it never started', [postgres({ status: undefined })]],
    ['warning', 'it waits for a person', [postgres(inPhase('Waiting for user action', '5s', 2))]],
    [
      'warning',
      'its plugin is unknown',
      [postgres(inPhase('Cluster cannot proceed to reconciliation due to an unknown plugin being required', '5s', 2))],
    ],
    [
      'critical',
      'it is unrecoverable',
      [postgres(inPhase('Cluster is unrecoverable and needs manual intervention', '5s'))],
    ],
  ])('is %s when %s', (severity, _, objects) => {
    expect(findingOf(postgresUnhealthy, objects).severity).toBe(severity);
  });

  it.each([
    ['a failover', [postgres(inPhase('Failing over', '1m')), instance(1, unready('1m')), instance(2)]],
    ['a crashing replica', [postgres(inPhase(WAITING, '1m')), instance(1), instance(2, crashing('1m'))]],
  ])('shows %s early', (_, objects) => {
    expect(findingOf(postgresUnhealthy, objects)).toMatchObject({ early: true, severity: 'info', since: ago('1m') });
  });

  it('dates a status without conditions or pods by its last write', () => {
    const undated = (...patches) =>
      findingsOf(postgresUnhealthy, [
        postgres({ status: { phase: 'Failing over', readyInstances: 0, conditions: undefined } }, ...patches),
      ]).map(({ severity }) => severity);
    expect(undated({ metadata: { managedFields: [{ time: ago('1m') }] } })).toEqual([]);
    expect(undated({ metadata: { managedFields: [{ time: ago('11m') }] } })).toEqual(['critical']);
    expect(undated()).toEqual(['critical']);
  });

  describe('with a replica that keeps crashing', () => {
    const rebuildOn = (version, primary = instance(1), ...patches) =>
      reportOf([cozystack(version), postgres(inPhase(WAITING, '1h'), ...patches), primary, instance(2, crashing('1h'))])
        .incidents.flatMap(({ remediation }) => remediation)
        .find(({ risk }) => risk === 'destructive');

    it.each([
      ['1.6.1', 'annotate pod postgres-db-2 --overwrite alpha.cnpg.io/unrecoverable=true'],
      ['1.6.0', 'delete pvc/postgres-db-2 pod/postgres-db-2 --wait=false'],
    ])("puts the rebuild that works on %s among the incident's steps", (version, command) => {
      expect(rebuildOn(version)).toMatchObject({
        command: `kubectl -n tenant-a ${command}`,
        onlyIf: expect.stringContaining('still a replica'),
      });
    });

    it('never rebuilds without a ready primary, or the replica that is being promoted', () => {
      expect(rebuildOn('1.6.2', instance(1, crashing('1h')))).toBeUndefined();
      expect(rebuildOn('1.6.2', instance(1), { status: { targetPrimary: 'postgres-db-2' } })).toBeUndefined();
    });
  });

  it('is a symptom of its crashing pod, and not of mere pressure on the node', () => {
    const strained = node('node-1', conditions(condition('Ready', 'True'), condition('DiskPressure', 'True')));
    const report = reportOf([postgres(inPhase(WAITING, '1h')), instance(1), instance(2, crashing('1h')), strained]);
    expect(causesOf(report, postgresUnhealthy.id)).toEqual(['pods-failing']);
  });

  it('follows a missing instance to the Job that cannot make its pod', () => {
    const job = object(Job, 'tenant-a/postgres-db-2-join', ownedBy(postgres()));
    const refusal = patched(warningEvent(job, 'FailedCreate', 'forbidden'), { firstTimestamp: ago('30m') });
    const report = reportOf([postgres(inPhase('Creating a new replica', '30m')), instance(1), job, refusal]);
    expect(causesOf(report, 'postgres-unhealthy')).toEqual(['pods-failing']);
  });

  it('knows its instances by their owner too', () => {
    const pods = [{}, crashing('30m')].map((patch, at) =>
      pod(`tenant-a/postgres-db-${at + 1}`, ownedBy(postgres()), patch),
    );
    expect(causesOf(reportOf([postgres(), ...pods]), 'postgres-unhealthy')).toEqual(['pods-failing']);
  });
});
