import { logAbout } from '../../facts/controllers/controller.js';
import { ETCD_OPERATOR } from '../../facts/controllers/data-controllers.js';
import { containerLog } from '../../facts/pods/container-log.js';
import { podFact } from '../../facts/pods/pod-state.js';
import {
  failedToForm,
  faultOf,
  hasQuorum,
  legacyFaultOf,
  legacyMembersOf,
  membersOf,
} from '../../facts/tenant-clusters/etcd.js';
import type { EtcdFault, EtcdLimits, Members } from '../../facts/tenant-clusters/etcd.js';
import { controlPlanesOn } from '../../facts/tenant-clusters/tenant-cluster.js';
import { readLogAbout } from '../../remedies/controllers/controller-log.js';
import { inspect } from '../../remedies/pods/inspect.js';
import { describe } from '../../remedies/reads.js';
import { disruptive, step } from '../../remedies/step.js';
import { recreateEtcd, replaceEnded, restoreSnapshot } from '../../remedies/tenant-clusters/etcd.js';
import { conditionIf, conditionOf, describeCondition } from '../../resources/conditions.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { ETCD_MEMBER_OF, EtcdCluster, ROOT_TENANT, TenantControlPlane } from '../../resources/kinds/tenant-clusters.js';
import { LegacyEtcdCluster } from '../../resources/kinds/upgrade.js';
import { Deployment, Pod, ReplicaSet, StatefulSet } from '../../resources/kinds/workloads.js';
import { isDeleting, pathOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present, uniqueBy } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { causesInOperator, causesOfPods, POD_CAUSE_NEEDS } from '../../verdicts/pods/pod-causes.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

function verdictOn(etcd: KubeObject, fault: EtcdFault, members: Members | undefined, snapshot: Snapshot): Verdict {
  const { down = [], ready = 0, wanted = 0 } = members ?? {};
  const conditions = present([
    conditionOf(etcd, 'Available'),
    conditionIf(etcd, 'Degraded', 'True'),
    conditionIf(etcd, 'Ready', 'False'),
    conditionIf(etcd, 'Error', 'True'),
  ]);
  const planes = controlPlanesOn(snapshot, etcd.metadata.namespace);
  const stopped = fault.noQuorum ? planes : [];
  return {
    severity: fault.noQuorum ? 'critical' : 'warning',
    summary: `EtcdCluster ${pathOf(etcd)} ${fault.what}.`,
    since: fault.since,
    grace: fault.since ? fault.grace : undefined,
    logs: [containerLog(down[0], 'etcd'), logAbout(etcd, ETCD_OPERATOR)],
    evidence: [
      ...uniqueBy(conditions, ({ message, type }) => message || type).map(describeCondition),
      ...down.map(podFact),
      ready === Math.floor(wanted / 2) + 1 && ready < wanted && 'One more lost member costs it its quorum.',
      planes.length > 0 && `It holds the state of ${listOf(planes.map(pathOf))}.`,
    ],
    remedy: [
      down[0]
        ? step(
            `See why member ${pathOf(down[0])} is down, and bring it back on the claim that it has.`,
            inspect(down[0]),
          )
        : readLogAbout(etcd, ETCD_OPERATOR),
      step(`Read the status and events of etcd ${pathOf(etcd)}.`, describe(etcd)),
    ],
    hurts: stopped,
    causes: down.length > 0 ? causesOfPods(snapshot, down) : causesInOperator(snapshot, ETCD_OPERATOR.namespace),
    symptoms: stopped.flatMap((plane) => [
      findingsOn(plane, 'cluster-control-plane-down'),
      findingsOn(Deployment.ref(plane.metadata.namespace, plane.metadata.name), 'pods-failing'),
    ]),
  };
}

function examineEtcd(etcd: EtcdCluster, context: Context<EtcdLimits>): Verdict | undefined {
  const reason = conditionOf(etcd, 'Available')?.reason;
  if (etcd.spec?.replicas === 0 || reason === 'Paused') return undefined;
  const members = membersOf(etcd, context.snapshot);
  const fault = faultOf(etcd, members, context);
  if (!fault) return undefined;

  const verdict = verdictOn(etcd, fault, members, context.snapshot);
  if (failedToForm(etcd)) {
    return {
      ...verdict,
      remedy: [...verdict.remedy, ...recreateEtcd(etcd, context)],
      afterCauses: step(`Run the doctor again for etcd ${pathOf(etcd)}, which its operator does not retry.`),
    };
  }
  const replace = replaceEnded(etcd, members.down);
  const mayBeLost = fault.noQuorum && !hasQuorum(members) && etcd.status?.clusterID;
  return {
    ...verdict,
    remedy: [
      ...verdict.remedy,
      ...replace,
      reason === 'DeadlineExceeded' &&
        disruptive(
          `Undo or amend the last change to the values of etcd ${pathOf(etcd)}: its operator resumes only after an edit.`,
        ),
      mayBeLost && restoreSnapshot(etcd),
    ],
    afterCauses: replace[0],
  };
}

function examineLegacyEtcd(etcd: KubeObject, context: Context<EtcdLimits>): Verdict | undefined {
  const { snapshot } = context;
  const { namespace, name } = etcd.metadata;
  // The upgrade to 1.6 hands the members to a successor.
  if (snapshot.get(EtcdCluster, namespace, name)) return undefined;
  const members = legacyMembersOf(etcd, snapshot);
  const fault = legacyFaultOf(etcd, members, context);
  if (!fault) return undefined;
  const verdict = verdictOn(etcd, fault, members, snapshot);
  return { ...verdict, causes: [...(verdict.causes ?? []), findingsOn(StatefulSet.ref(namespace, name))] };
}

export const etcdUnhealthy = defineCheck<KubeObject, EtcdLimits>({
  id: 'etcd-unhealthy',
  area: 'cluster',
  title: "A tenant's etcd has lost members or quorum",
  explanation: {
    detects:
      "An EtcdCluster without quorum (critical), or one that lacks a member or that its operator calls unavailable (warning). The members' pods are counted too, since the status can be stale. It covers the etcd.aenix.io kind of Cozystack 1.4 and 1.5 as well.",
    why: 'One etcd holds the state of every Kubernetes cluster of a tenant, and of the child tenants that inherit it. Without quorum all their API servers stop.',
    lookAlikes:
      'An etcd that is paused with zero replicas, one in its first minutes, and a member on a node in a planned reboot.',
    remedy:
      'Bring the members back on the volumes they have. Restore a snapshot only when most of those volumes are lost. One whose bootstrap failed has never held data, and must be recreated.',
    never:
      "Do not delete etcd's TLS Secrets: a new CA locks every control plane out. Do not delete the etcd release or set etcd: false on the tenant: since Cozystack 1.6 a hook then deletes the data volumes.",
  },
  examines: [need(EtcdCluster), need(LegacyEtcdCluster)],
  consults: [
    ...POD_CAUSE_NEEDS,
    need(StatefulSet),
    need(Deployment),
    need(ReplicaSet),
    need(PersistentVolumeClaim),
    need(TenantControlPlane),
    need(EtcdCluster, { namespace: ROOT_TENANT }),
    need(Pod, { namespace: ROOT_TENANT, labels: ETCD_MEMBER_OF }),
  ],
  thresholds: {
    quorumLost: { default: '2m', meaning: 'How long quorum may be lost.' },
    degraded: { default: '10m', meaning: 'How long a member may be missing.' },
    firstStart: { default: '10m', meaning: 'How long a new etcd may take to form.' },
  },
  subjects: ({ snapshot }) =>
    [...snapshot.all(EtcdCluster), ...snapshot.all(LegacyEtcdCluster)].filter((etcd) => !isDeleting(etcd)),
  examine: (etcd, context) => (EtcdCluster.is(etcd) ? examineEtcd(etcd, context) : examineLegacyEtcd(etcd, context)),
});
