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
  renderedBy,
} from '../../support/builders/object.js';
import { applicationRelease } from '../../support/builders/releases.js';
import {
  CORDONED,
  crashing,
  headsOf,
  inPhase,
  instance,
  node,
  onNode,
  postgres,
  silent,
  unready,
} from '../../support/builders/services.js';
import { cozystack, pod, warningEvent } from '../../support/builders/workloads.js';
import { causesOf, commandsOf, findingOf, findingsOf, reportOf } from '../../support/diagnose.js';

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

  it('grows a full disk through the application, ahead of its crashing pods', () => {
    const application = applicationRelease('tenant-a/postgres-db', 'Postgres', 'db');
    const full = postgres(inPhase('Not enough disk space', '20m', 0), renderedBy(application));
    const report = reportOf([application, full, instance(1, crashing('20m'))]);
    expect(headsOf(report)).toEqual([postgresUnhealthy.id]);
    expect(commandsOf(report.incidents[0])[0]).toBe(
      `kubectl -n tenant-a patch postgreses.apps.cozystack.io db --type=merge -p '{"spec":{"size":"20Gi"}}'`,
    );
  });

  it('rebuilds a replica only while the primary is ready, and on a version that can', () => {
    const commands = (version, primary) =>
      commandsOf(
        findingOf(postgresUnhealthy, [
          cozystack(version),
          postgres(inPhase(WAITING, '1h')),
          primary,
          instance(2, crashing('1h')),
        ]),
      ).join();
    expect(commands('1.6.2', instance(1))).toContain(
      'annotate pod postgres-db-2 --overwrite alpha.cnpg.io/unrecoverable=true',
    );
    expect(commands('1.5.4', instance(1))).not.toContain('unrecoverable');
    expect(commands('1.6.2', instance(1, crashing('1h')))).not.toContain('unrecoverable');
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
