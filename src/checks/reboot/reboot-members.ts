import { livePodsOn } from '../../facts/nodes/drains.js';
import { isOn, quorumOfPods, survives } from '../../facts/nodes/quorums.js';
import { fellowsOf } from '../../facts/nodes/stand-ins.js';
import { isServing } from '../../facts/pods/readiness.js';
import { CONTROLLER_NEEDS, replicasOf, workloadOf } from '../../facts/pods/workloads.js';
import { list } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import type { Node } from '../../resources/kinds/node.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { pathOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { uniqueBy } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { rebootCheck } from '../reboot-check.js';
import type { Reason } from '../reboot-check.js';

const isMember = (pod: Pod) =>
  isServing(pod) && /^(StatefulSet|StrimziPodSet)$/.test(pod.metadata.ownerReferences?.[0]?.kind ?? '');

function reasonFor(pod: Pod, node: Node, snapshot: Snapshot): Reason | undefined {
  const { owner, object } = workloadOf(snapshot, pod);
  const members = fellowsOf(snapshot, pod);
  const quorum = quorumOfPods(snapshot, members, replicasOf(object)?.wanted ?? 0, node);
  if (quorum.absent.length === 0 || survives(quorum)) return undefined;
  const here = members.filter((member) => isOn(node, member));
  const name = `${owner.kind} ${pathOf(owner)}`;
  return {
    resource: owner,
    severity: 'warning',
    summary: `Without node ${node.metadata.name}, ${name} has ${quorum.left} of ${quorum.members} members: ${listOf(quorum.absent, 3)}.`,
    covers: here,
    causes: here.map((member) => findingsOn(member, 'reboot-etcd-quorum', 'reboot-database-primary')),
    remedy: [step(`Get the other members of ${name} Ready first.`, list('pods', owner.namespace)`-o wide`)],
  };
}

export const rebootMembers = rebootCheck({
  id: 'reboot-members',
  title: 'A stateful service is short of members',
  explanation: {
    detects:
      'A StatefulSet or Kafka pool with a Ready member on the node, that lacks another member already and would have no majority left.',
    why: 'RabbitMQ, NATS, MongoDB, OpenBao and their like stop without a majority, and not all have a disruption budget to say so.',
    lookAlikes: 'A set whose other members are all Ready, or whose member on the node is the one that is down.',
    remedy: 'Wait for the missing members, or repair them.',
    never: 'Do not scale the set down to make it whole: that removes the last members, and not the missing ones.',
  },
  reads: [need(Pod), ...CONTROLLER_NEEDS],
  together: (size, node) => `${size} stateful services would have no majority without node ${node}`,
  find(node, { snapshot }) {
    const known = livePodsOn(snapshot, node).filter(
      (pod) => isMember(pod) && snapshot.knowsAll(Pod, { namespace: pod.metadata.namespace }),
    );
    return uniqueBy(known, (pod) => workloadOf(snapshot, pod)).map((pod) => reasonFor(pod, node, snapshot));
  },
});
