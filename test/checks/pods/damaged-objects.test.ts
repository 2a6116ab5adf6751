import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CHECKS } from '../../../src/checks/index.js';
import { diagnose } from '../../../src/diagnosis/diagnose.js';
import { Certificate } from '../../../src/resources/kinds/certificates.js';
import { APIService, MutatingWebhookConfiguration } from '../../../src/resources/kinds/cluster.js';
import { KafkaTopic } from '../../../src/resources/kinds/applications.js';
import { ConfigMap, Namespace, ResourceQuota } from '../../../src/resources/kinds/core.js';
import { Service } from '../../../src/resources/kinds/network.js';
import { ScheduledBackup } from '../../../src/resources/kinds/postgres.js';
import { CronJob, Job } from '../../../src/resources/kinds/workloads.js';
import {
  claimIn,
  cordoned,
  crashing,
  creating,
  deleting,
  instanceOn,
  mounting,
  onNode,
  readyNode,
  refused,
  served,
  silentNode,
  unready,
} from '../../support/builders/cluster.js';
import { condition, conditions, object, patched } from '../../support/builders/object.js';
import { applicationRelease, failing, inventory, release } from '../../support/builders/releases.js';
import {
  controlPlane,
  etcd,
  etcdMember,
  inPhase,
  instance,
  nodeGroup,
  offline,
  postgres,
  quorumLost,
  satellite,
  unavailable,
} from '../../support/builders/services.js';
import { pod, warningEvent } from '../../support/builders/workloads.js';
import { damaged, expectSound } from '../../support/damage.js';
import { reportOf, snapshotOf } from '../../support/diagnose.js';

const service = { namespace: 'cozy-system', name: 'api' };
const SHORT = 'exceeded quota: tenant-quota, requested: pods=1, used: pods=1, limited: pods=1';
const mounter = pod('tenant-a/mounter', creating('1h'), mounting('bound'));
const unwired = pod('tenant-a/unwired', creating('1h'));
const everyFault = [
  readyNode('node-1', cordoned('1h')),
  silentNode('node-3'),
  instanceOn('node-1', 'tenant-a/vm', { status: { evacuationNodeName: 'node-1' } }),
  ...served('cozy-system/api', [crashing('1h'), patched(unready('1h'), onNode('node-3'))]),
  object(APIService, 'v1.apps.cozystack.io', { spec: { service } }, conditions(condition('Available', 'False'))),
  object(MutatingWebhookConfiguration, 'lineage', { webhooks: [{ name: 'lineage', clientConfig: { service } }] }),
  release('tenant-a/db', failing('failed calling webhook "lineage": EOF'), {
    status: { phaseReason: SHORT, v1beta2: { conditions: [{ message: SHORT }] } },
  }),
  object(ResourceQuota, 'tenant-a/tenant-quota', { status: { hard: { pods: 1 }, used: { pods: 1 } } }),
  ...refused('tenant-a/web', SHORT),
  claimIn('Pending', 'tenant-a/pending'),
  claimIn('Bound', 'tenant-a/bound'),
  mounter,
  warningEvent(mounter, 'FailedMount', 'bad superblock'),
  unwired,
  warningEvent(unwired, 'FailedCreatePodSandBox', 'no address'),
  object(Namespace, 'tenant-b', deleting('1h')),
  object(KafkaTopic, 'tenant-b/topic', deleting('1h', 'strimzi.io/topic-operator')),
  etcd(quorumLost('1h')),
  etcdMember('a', crashing('1h')),
  controlPlane('NotReady', unavailable('1h')),
  nodeGroup(0, 1),
  applicationRelease(
    'tenant-c/kubernetes-new',
    'Kubernetes',
    'new',
    inventory([object(ConfigMap, 'tenant-c/kubernetes-new-awaiting-etcd')]),
  ),
  satellite('node-3', offline('29m')),
  readyNode('node-2', { spec: { taints: [{ key: 'drbd.linbit.com/lost-quorum' }] } }),
  postgres(inPhase('Failing over', '1h')),
  instance(1, crashing('1h')),
  object(ScheduledBackup, 'tenant-a/daily', { spec: { cluster: { name: 'postgres-db' }, schedule: '@daily' } }),
  object(Job, 'cozy-system/cozystack-migration-hook', conditions(condition('Failed', 'True'))),
  object(CronJob, 'tenant-a/backup', { spec: { schedule: '@daily' } }),
  object(Certificate, 'tenant-a/web', conditions(condition('Ready', 'False'))),
  object(Service, 'tenant-a/web', { spec: { type: 'LoadBalancer' } }),
];

const INTERLINKED = [
  'node-not-ready',
  'drain-blocked',
  'pods-failing',
  'cronjob-stalled',
  'pod-network-failed',
  'volume-pending',
  'volume-attach-failed',
  'webhook-unavailable',
  'apiservice-unavailable',
  'quota-exceeded',
  'namespace-stuck',
  'deletion-stuck',
];

describe('the checks of the cluster beneath', () => {
  // Other checks meet damaged copies of their own tests' objects, in reportOf.
  it('fire together on the cluster that is damaged below', () => {
    const fired = reportOf(everyFault).findings.map(({ check }) => check);
    expect(INTERLINKED.filter((id) => !fired.includes(id))).toEqual([]);
  });

  it('survive missing, null and wrongly typed fields, and form no cycle of causes', () => {
    const survives = (objects) => expectSound(diagnose(snapshotOf(objects), { checks: CHECKS }).report);
    fc.assert(fc.property(damaged(everyFault), survives), { seed: 6, numRuns: 60 });
  });
});
