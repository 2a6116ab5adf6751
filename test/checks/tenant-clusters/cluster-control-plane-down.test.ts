import { describe, expect, it } from 'vitest';
import { clusterControlPlaneDown } from '../../../src/checks/tenant-clusters/cluster-control-plane-down.js';
import { DataStore } from '../../../src/resources/kinds/tenant-clusters.js';
import { ago, condition, conditions, created, labels, object } from '../../support/builders/object.js';
import { controlPlane, crashing, headsOf, nodeGroup, unavailable } from '../../support/builders/services.js';
import { deployment, pod } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const NEVER_READY = { status: { kubernetesResources: { version: { version: undefined } } } };

describe('cluster-control-plane-down', () => {
  it.each([
    ['Ready', controlPlane('Ready')],
    ['Sleeping', controlPlane('Sleeping', unavailable('9d'))],
    ['starting its first replica', controlPlane('NotReady', unavailable('4m'), NEVER_READY)],
    ['briefly Upgrading', controlPlane('Upgrading', { readyReplicas: 2, lastUpdate: ago('5m') })],
    ['Migrating since an unknown time', controlPlane('Migrating', { readyReplicas: 2, lastUpdate: ago('9d') })],
    ['new', controlPlane('Provisioning', {}, { status: undefined }, created('20m'))],
  ])('is quiet about one that is %s', (_, plane) => {
    expect(findingsOf(clusterControlPlaneDown, [plane])).toEqual([]);
  });

  it.each([
    ['critical', controlPlane('NotReady', unavailable('6m'))],
    ['info', controlPlane('NotReady', unavailable('4m'))],
    ['warning', controlPlane('Upgrading', { readyReplicas: 2 })],
    [
      'warning',
      controlPlane('Upgrading', {
        readyReplicas: 2,
        lastUpdate: ago('1m'),
        conditions: [condition('ReplicaFailure', 'True', '40m')],
      }),
    ],
    ['critical', controlPlane('NotReady')],
    ['critical', controlPlane('Provisioning', {}, created('40m'))],
    ['critical', controlPlane('Provisioning', {}, { status: undefined }, created('40m'))],
    [
      'critical',
      controlPlane('Migrating', { readyReplicas: 2 }, { metadata: { managedFields: [{ time: ago('40m') }] } }),
    ],
    ['warning', controlPlane('Upgrading', { readyReplicas: 2, lastUpdate: ago('40m') })],
    ['warning', controlPlane('Unknown', { readyReplicas: 1, ...unavailable('40m') })],
  ])('is %s for lasting state %#', (severity, plane) => {
    expect(findingOf(clusterControlPlaneDown, [plane]).severity).toBe(severity);
  });

  it('is timed by its Deployment and reads the log of a pod that is down', () => {
    const finding = findingOf(clusterControlPlaneDown, [
      controlPlane('NotReady'),
      deployment('tenant-a/kubernetes-shop', {}, { status: { readyReplicas: 0, ...unavailable('12m') } }),
      pod('tenant-a/api-1', labels({ 'kamaji.clastix.io/name': 'kubernetes-shop' }), crashing('1m')),
    ]);
    expect(finding.summary).toBe('Kubernetes cluster tenant-a/kubernetes-shop has had no ready API server for 12m.');
    expect(commandsOf(finding)[0]).toBe('kubectl -n tenant-a logs api-1 --all-containers --tail=50');
  });

  it('believes a Deployment without a ready replica over a stale Ready', () => {
    const servers = (replicas) =>
      deployment(
        'tenant-a/kubernetes-shop',
        {},
        { spec: { replicas }, status: { readyReplicas: 0, ...unavailable('12m') } },
      );
    const finding = findingOf(clusterControlPlaneDown, [controlPlane('Ready'), servers(2)]);
    expect(finding.severity).toBe('critical');
    expect(said(finding)).toContain('stale');
    expect(findingsOf(clusterControlPlaneDown, [controlPlane('Ready'), servers(0)])).toEqual([]);
  });

  it('calls a DataStore missing only when it would have been read', () => {
    const plane = controlPlane('NotReady', {}, { spec: { dataStore: 'tenant-parent' } });
    const store = object(DataStore, 'tenant-parent');
    expect(said(findingOf(clusterControlPlaneDown, [plane]))).toContain('DataStore tenant-parent does not exist');
    expect(said(findingOf(clusterControlPlaneDown, [plane, store], { namespace: 'tenant-a' }))).not.toContain(
      'does not exist',
    );
    expect(said(findingOf(clusterControlPlaneDown, [plane], { unreadable: [DataStore] }))).not.toContain(
      'does not exist',
    );
  });

  it("explains its cluster's missing workers", () => {
    const group = nodeGroup(0, 2, conditions(condition('Available', 'False', '1h')));
    expect(headsOf(reportOf([controlPlane('NotReady', unavailable('1h')), group]))).toEqual([
      'cluster-control-plane-down',
    ]);
  });
});
