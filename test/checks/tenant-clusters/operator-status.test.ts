import { describe, expect, it } from 'vitest';
import { clusterApiProviderFailing } from '../../../src/checks/tenant-clusters/cluster-api-provider-failing.js';
import { clusterApiUnhealthy } from '../../../src/checks/tenant-clusters/cluster-api-unhealthy.js';
import { datastoreNotReady } from '../../../src/checks/tenant-clusters/datastore-not-ready.js';
import { PROVIDERS } from '../../../src/resources/kinds/cluster-api-providers.js';
import {
  CapiCluster,
  DataStore,
  KamajiControlPlane,
  Machine,
  MachineHealthCheck,
} from '../../../src/resources/kinds/tenant-clusters.js';
import { ago, condition, conditions, created, object } from '../../support/builders/object.js';
import { controlPlane, headsOf, nodeGroup, unavailable } from '../../support/builders/services.js';
import { findingOf, findingsOf, reportOf } from '../../support/diagnose.js';

const SHOP = 'tenant-a/kubernetes-shop';
const unmet = (type, reason, since = '1h') => conditions(condition(type, 'False', since, reason, 'its own words'));
const cluster = (...patches) => object(CapiCluster, SHOP, ...patches);
const kamaji = (...patches) => object(KamajiControlPlane, SHOP, ...patches);
const healthCheck = (...patches) =>
  object(MachineHealthCheck, `${SHOP}-md0`, { status: { currentHealthy: 1, expectedMachines: 3 } }, ...patches);

describe('cluster-api-unhealthy', () => {
  it.each([
    ['a new cluster', [cluster(unmet('Ready', 'WaitingForControlPlane', '20m'))]],
    ['a paused cluster', [cluster(unmet('Ready', 'Error'), { spec: { paused: true } })]],
    [
      'a sleeping control plane',
      [
        cluster(unmet('Ready', 'WaitingForControlPlane')),
        kamaji(unmet('KamajiControlPlaneIsReady', 'Failed')),
        controlPlane('Sleeping'),
      ],
    ],
    ['a health check whose group speaks', [healthCheck(), nodeGroup(1, 3)]],
    [
      'a health check that has just changed',
      [healthCheck({ metadata: { managedFields: [{ time: ago('5m'), fieldsV1: { 'f:status': {} } }] } })],
    ],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(clusterApiUnhealthy, objects)).toEqual([]);
  });

  it.each([
    ['is still not ready after 1h', [cluster(unmet('Ready', 'WaitingForControlPlane'))]],
    ['its own words', [cluster(unmet('Ready', 'LoadBalancerProvisioningFailed')), controlPlane('Ready')]],
    [
      'cannot be applied to Kamaji',
      [kamaji({ status: { ready: true } }, unmet('TenantControlPlaneCreated', 'Pending')), controlPlane('Ready')],
    ],
    [
      'has failed: VM was deleted',
      [object(Machine, 'tenant-a/m', { status: { phase: 'Failed', failureMessage: 'VM was deleted' } })],
    ],
    ['1 of 3 Machines are healthy', [healthCheck()]],
  ])('says %s', (text, objects) => {
    expect(findingOf(clusterApiUnhealthy, objects)).toMatchObject({
      severity: 'warning',
      summary: expect.stringContaining(text),
    });
  });

  it('lays an unready cluster to the control plane that could not be applied', () => {
    const { incidents } = reportOf([
      cluster(unmet('Ready', 'WaitingForControlPlane')),
      kamaji(unmet('TenantControlPlaneCreated', 'Pending')),
    ]);
    expect(incidents).toMatchObject([{ title: expect.stringContaining('KamajiControlPlane') }]);
  });
});

describe('cluster-api-provider-failing', () => {
  it.each([
    [[], conditions(condition('Ready', 'True'))],
    [[], unmet('PreflightCheckPassed', 'WaitingForCoreProviderReady', '20m')],
    [[], unmet('Ready', 'MinimumReplicasUnavailable', '1m')],
    [['warning'], unmet('Ready', 'MinimumReplicasUnavailable')],
    [['warning'], unmet('ProviderUpgraded', 'ComponentsUpgradeError')],
  ])('finds %j in state %#', (severities, status) => {
    const behind = { metadata: { generation: 2 }, status: { observedGeneration: 1 } };
    const provider = object(PROVIDERS[1], 'cozy-cluster-api/talos', status, behind);
    expect(findingsOf(clusterApiProviderFailing, [provider]).map(({ severity }) => severity)).toEqual(severities);
  });
});

describe('datastore-not-ready', () => {
  const store = (since, ...patches) =>
    object(
      DataStore,
      'tenant-root',
      unmet('kamaji.clastix.io/DataStoreValidation', 'TLSConfigurationValidationFailed', since),
      ...patches,
    );

  it('is quiet while a new store waits for its certificates', () => {
    expect(findingsOf(datastoreNotReady, [store('8m', created('8m'))])).toEqual([]);
  });

  it('explains a control plane that is down on it', () => {
    expect(headsOf(reportOf([store('1h'), controlPlane('NotReady', unavailable('1h'))]))).toEqual([
      datastoreNotReady.id,
    ]);
  });
});
