import { livePodsOn } from '../../facts/nodes/drains.js';
import { EVACUATION_NEEDS, evacuationOf } from '../../facts/nodes/evacuation.js';
import type { Stranded } from '../../facts/nodes/evacuation.js';
import { standInsFor } from '../../facts/nodes/stand-ins.js';
import { isServing } from '../../facts/pods/readiness.js';
import { CONTROLLER_NEEDS } from '../../facts/pods/workloads.js';
import { roomSteps } from '../../remedies/nodes/room.js';
import type { Node } from '../../resources/kinds/node.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { pathOf } from '../../resources/object.js';
import { isJobPod, isLauncher } from '../../resources/pods.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { count } from '../../support/words.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { rebootCheck } from '../reboot-check.js';
import type { Reason } from '../reboot-check.js';

const HELD_BY = {
  volume: 'its volume',
  rules: 'its placement rules',
  room: 'want of room',
  'closed nodes': 'closed nodes',
};

function reasonFor(stranded: Stranded, node: Node, snapshot: Snapshot): Reason {
  const { pod, why } = stranded;
  const others = standInsFor(snapshot, pod).length;
  const until = `until node ${node.metadata.name} is back`;
  const columns = { 'Held by': HELD_BY[stranded.by], 'Ready elsewhere': String(others) };
  if (others > 0 || isJobPod(pod) || !isServing(pod)) {
    const evidence = [others > 0 && `It has ${count(others, 'Ready replica')} on other nodes.`];
    return {
      resource: pod,
      severity: 'info',
      summary: `Pod ${pathOf(pod)} stays Pending ${until}: ${why}.`,
      evidence,
      columns,
      remedy: [],
    };
  }
  return {
    resource: pod,
    severity: 'warning',
    summary: `Pod ${pathOf(pod)} has no Ready replica elsewhere, and is down ${until}: ${why}.`,
    columns,
    causes: [findingsOn(pod, 'reboot-etcd-quorum', 'reboot-ovn-quorum', 'reboot-database-primary', 'reboot-members')],
    remedy: roomSteps(stranded, `pod ${pathOf(pod)}`),
  };
}

const isOrphan = (pod: Pod) => !pod.metadata.ownerReferences?.length && !isLauncher(pod);

const lostForGood = (pod: Pod): Reason => ({
  resource: pod,
  severity: 'info',
  summary: `Pod ${pathOf(pod)} has no owner to make it again, so kubectl drain deletes it only with --force.`,
  remedy: [],
});

export const rebootPodStranded = rebootCheck({
  id: 'reboot-pod-stranded',
  title: 'A service is down until the node is back',
  explanation: {
    detects:
      'A serving pod that no other node would take, for its local volume, its rules or want of room, and that has no Ready replica on another node.',
    why: 'The service is down for the whole reboot, and for good if the node does not return with its disks.',
    lookAlikes:
      "With a Ready replica elsewhere it is a notice; so is a Job's pod, one that is down already, and one that has no owner to make it again. DaemonSets are left out.",
    remedy: 'Add a replica on another node, move the data to a replicated class, or agree the outage.',
    never: 'Do not delete a local claim to free its pod: the data goes with it.',
  },
  reads: [...EVACUATION_NEEDS, ...CONTROLLER_NEEDS],
  together: (size, node, isExpected) =>
    isExpected
      ? `${size} pods do not start again elsewhere`
      : `${size} pods that have no replica elsewhere are down until node ${node} is back`,
  find: (node, context) => [
    ...(evacuationOf(node, context)?.stranded ?? []).map(
      (one) => !isLauncher(one.pod) && reasonFor(one, node, context.snapshot),
    ),
    ...livePodsOn(context.snapshot, node).filter(isOrphan).map(lostForGood),
  ],
});
