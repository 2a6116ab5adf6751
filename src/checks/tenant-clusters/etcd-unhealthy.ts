import { areRebooting, podFact } from '../../facts/pods/pod-state.js';
import { controlPlanesOn } from '../../facts/tenant-clusters/tenant-cluster.js';
import { inspect } from '../../remedies/pods/inspect.js';
import { describe } from '../../remedies/reads.js';
import { destructive, disruptive, step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { conditionIf, conditionOf, describeCondition, isReady } from '../../resources/conditions.js';
import { Node } from '../../resources/kinds/node.js';
import { ETCD_MEMBER_OF, EtcdCluster, ROOT_TENANT, TenantControlPlane } from '../../resources/kinds/tenant-clusters.js';
import { Deployment, Pod } from '../../resources/kinds/workloads.js';
import { isDeleting, pathOf } from '../../resources/object.js';
import { claimNamesOf, isFinished, isJobPod, unreadySince } from '../../resources/pods.js';
import { need } from '../../snapshot/needs.js';
import { kubectl } from '../../support/shell.js';
import { earliest } from '../../support/time.js';
import { count, listOf } from '../../support/words.js';
import { causesInOperator, causesOfPods } from '../../verdicts/pods/pod-causes.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const OPERATOR_NAMESPACE = 'cozy-etcd-operator';

type Limits = 'quorumLost' | 'degraded' | 'firstStart';

interface Members {
  readonly wanted: number;
  readonly ready: number;
  readonly down: readonly Pod[];
}

/** The operator's status can be stale either way, so the members' pods count where they were read. */
function membersOf(etcd: EtcdCluster, { snapshot }: Context<Limits>): Members {
  const { namespace, name } = etcd.metadata;
  const pods = snapshot.withLabel(Pod, namespace, ETCD_MEMBER_OF, name).filter((pod) => !isJobPod(pod));
  // A node's graceful shutdown leaves its member Succeeded, which is as down as any other.
  const down = pods.filter((pod) => !isReady(pod));
  const wanted = etcd.spec?.replicas ?? 3;
  const reported = etcd.status?.readyMembers ?? 0;
  // A dump may hold only the failing pod, so a status that allows for every such pod speaks for the unseen ones.
  const isCurrent = pods.length === 0 || reported + down.length <= wanted;
  return { wanted, ready: Math.max(pods.length - down.length, isCurrent ? reported : 0), down };
}

function faultOf(etcd: EtcdCluster, { wanted, ready, down }: Members, context: Context<Limits>) {
  const { snapshot, age, ago, limits } = context;
  const downFor = (limit: number) => down.filter((pod) => age(unreadySince(pod)) >= limit);
  const tally = `${ready} of ${count(wanted, 'member')} ready`;
  const hasQuorum = ready > wanted / 2;
  const unavailable = conditionIf(etcd, 'Available', 'False');
  const isUnavailable = (limit: number) => unavailable && age(unavailable.lastTransitionTime) >= limit;

  // A member without a pod has no date of its own.
  const longDown = downFor(limits.quorumLost).length;
  const absent = Math.max(0, wanted - ready - down.length);

  if (!hasQuorum && (isUnavailable(limits.quorumLost) || (longDown > 0 && longDown + absent >= wanted / 2)))
    return { noQuorum: true, what: `has no quorum, with ${tally}` };
  // Ready pods speak against the operator, but API servers that are all down speak for it.
  const planes = controlPlanesOn(snapshot, etcd.metadata.namespace);
  const isBorneOut =
    planes.length > 0 && planes.every(({ status }) => status?.kubernetesResources?.version?.status === 'NotReady');
  if (isUnavailable(limits.quorumLost) && isBorneOut)
    return { noQuorum: true, what: `reads unavailable and its control planes are down, although it has ${tally}` };
  // A member's probe fails without quorum, whereas the operator also counts out a member that it cannot dial.
  if (isUnavailable(unavailable?.reason === 'QuorumLost' ? limits.quorumLost : limits.degraded))
    return { what: `has read unavailable for ${ago(unavailable?.lastTransitionTime)}, although it has ${tally}` };
  if (!conditionOf(etcd, 'Available') && ready === 0) return { what: 'was never started by its operator' };

  const degraded = conditionIf(etcd, 'Degraded', 'True');
  const since = earliest([degraded?.lastTransitionTime, ...(ready < wanted ? down.map(unreadySince) : [])]);
  if (age(since) < limits.degraded || areRebooting(down, context)) return undefined;
  return {
    what: ready < wanted ? `has had only ${tally} for ${ago(since)}` : `reads degraded, although it has ${tally}`,
  };
}

/** The operator replaces only a pod that is gone, and the kubelet never restarts one that has ended. */
function replaceEnded(down: readonly Pod[]): Step | undefined {
  const ended = down.filter((pod) => isFinished(pod) && !isDeleting(pod) && claimNamesOf(pod).length > 0);
  return (
    ended[0] &&
    disruptive(
      'Delete the pods that have ended, as after a node shutdown: nothing restarts them. The operator then starts them on the same claims.',
      kubectl`-n ${ended[0].metadata.namespace} delete pod ${ended.map(({ metadata }) => metadata.name)}`,
    )
  );
}

export const etcdUnhealthy = defineCheck({
  id: 'etcd-unhealthy',
  area: 'cluster',
  title: "A tenant's etcd has lost members or quorum",
  explanation: {
    detects:
      "An EtcdCluster without quorum (critical), or one that lacks a member or that its operator calls unavailable (warning). The members' pods are counted too, since the status can be stale.",
    why: 'One etcd holds the state of every Kubernetes cluster of a tenant, and of the child tenants that inherit it. Without quorum all their API servers stop.',
    lookAlikes:
      'An etcd that is paused with zero replicas, one in its first minutes, and a member on a node in a planned reboot. Before Cozystack 1.6 etcd is a StatefulSet, which pods-failing covers.',
    remedy:
      'Bring the members back on the volumes they have. Restore a snapshot only when most of those volumes are lost.',
    never:
      "Do not delete etcd's TLS Secrets: a new CA locks every control plane out. Do not delete the etcd release or set etcd: false on the tenant: since Cozystack 1.6 a hook then deletes the data volumes.",
  },
  examines: [need(EtcdCluster)],
  consults: [
    need(Pod),
    need(Node),
    need(TenantControlPlane),
    need(EtcdCluster, { namespace: ROOT_TENANT }),
    need(Pod, { namespace: ROOT_TENANT, labels: ETCD_MEMBER_OF }),
  ],
  thresholds: {
    quorumLost: { default: '2m', meaning: 'How long quorum may be lost.' },
    degraded: { default: '10m', meaning: 'How long a member may be missing.' },
    firstStart: { default: '10m', meaning: 'How long a new etcd may take to form.' },
  },
  subjects: ({ snapshot }) => snapshot.all(EtcdCluster),
  examine(etcd, context) {
    const { snapshot, age, limits } = context;
    const available = conditionOf(etcd, 'Available');
    if (isDeleting(etcd) || etcd.spec?.replicas === 0 || available?.reason === 'Paused') return undefined;
    if (age(etcd.metadata.creationTimestamp) < limits.firstStart) return undefined;
    const members = membersOf(etcd, context);
    const fault = faultOf(etcd, members, context);
    if (!fault) return undefined;

    const { down, ready, wanted } = members;
    const degraded = conditionIf(etcd, 'Degraded', 'True');
    const planes = controlPlanesOn(snapshot, etcd.metadata.namespace);
    const stopped = fault.noQuorum ? planes : [];
    return {
      severity: fault.noQuorum ? 'critical' : 'warning',
      summary: `etcd ${pathOf(etcd)} ${fault.what}.`,
      evidence: [
        available && describeCondition(available),
        degraded?.message !== available?.message && degraded?.message && describeCondition(degraded),
        ...down.map(podFact),
        ready === Math.floor(wanted / 2) + 1 && ready < wanted && 'One more lost member costs it its quorum.',
        planes.length > 0 && `It holds the state of ${listOf(planes.map(pathOf))}.`,
      ],
      remedy: [
        down[0] &&
          step(
            'See why this member is down, and bring it back on the volume it has. Keep its claim.',
            inspect(down[0]),
          ),
        step("Read the operator's view of the members.", describe(etcd)),
        ready === wanted &&
          step(
            "Its members answer their probes, so find the operator's pod and read in its log why it counts them out.",
            kubectl`-n ${OPERATOR_NAMESPACE} get pods`,
          ),
        replaceEnded(down),
        fault.noQuorum &&
          ready <= wanted / 2 &&
          etcd.status?.clusterID &&
          destructive(
            "Only if most members' volumes are lost for good, restore a snapshot. All later writes are lost.",
          ),
      ],
      hurts: stopped,
      causes: down.length > 0 ? causesOfPods(snapshot, down) : causesInOperator(snapshot, OPERATOR_NAMESPACE),
      symptoms: stopped.flatMap((plane) => [
        findingsOn(plane, 'cluster-control-plane-down'),
        findingsOn(Deployment.ref(plane.metadata.namespace, plane.metadata.name), 'pods-failing'),
      ]),
    };
  },
});
