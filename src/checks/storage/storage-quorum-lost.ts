import { hasJustReturned, MOST_SUSPECTS } from '../../facts/nodes/outages.js';
import { VOLUME_NEEDS } from '../../facts/storage/linstor.js';
import { step } from '../../remedies/step.js';
import { linstor, LIST_FAULTY } from '../../remedies/storage/linstor.js';
import { conditionIf, conditionOf, isReady } from '../../resources/conditions.js';
import { Node } from '../../resources/kinds/node.js';
import { LinstorSatellite } from '../../resources/kinds/linstor.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isDeleting } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import { earliest, latest, SECOND } from '../../support/time.js';
import { count, listOf } from '../../support/words.js';
import { stalledMounts } from '../../verdicts/storage/linstor.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Group } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const MEANINGS = new Map([
  ['drbd.linbit.com/lost-quorum', 'its peers lost touch with a volume that was in use there'],
  ['drbd.linbit.com/force-io-error', 'a volume there fails all I/O, so that its workload can move'],
]);

const CONNECTING = 30 * SECOND;

const taintsOf = (node: Node) => (node.spec?.taints ?? []).filter(({ key = '' }) => MEANINGS.has(key));

const isEveryNodeTainted = derived(
  (snapshot) =>
    snapshot.knowsAll(Node) && snapshot.all(Node).every((node) => !isReady(node) || taintsOf(node).length > 0),
);

const suspects = derived((snapshot) =>
  snapshot
    .all(Node)
    .filter((node) => isReady(node) && taintsOf(node).length > 0)
    .slice(0, MOST_SUSPECTS),
);

// Newer schedulers do not name the taint.
const repelledPods = derived((snapshot) => {
  const sign = isEveryNodeTainted(snapshot) ? /taint/ : /drbd\.linbit\.com\//;
  return snapshot.all(Pod).filter((pod) => sign.test(conditionIf(pod, 'PodScheduled', 'False')?.message ?? ''));
});

const REMEDY = [
  step('Find the DRBD volumes that lack quorum, and the peers that they cannot reach.', LIST_FAULTY),
  step('See that LINSTOR has every storage node online.', linstor('node', 'list')),
  step(
    'Bring back the missing DRBD peer, or the network to it. A node loses its taint by itself once all its volumes have quorum.',
  ),
];

const TAINTED_NODES: Group = {
  key: 'storage-quorum-lost',
  describe: ({ length }) => ({
    title: `DRBD volumes have lost quorum on ${count(length, 'node')}, which take no new pods.`,
    remedy: REMEDY,
  }),
};

export const storageQuorumLost = defineCheck({
  id: 'storage-quorum-lost',
  area: 'cluster',
  title: 'A DRBD volume has lost quorum on a node',
  explanation: {
    detects:
      'A Ready node with the taint drbd.linbit.com/lost-quorum or drbd.linbit.com/force-io-error. It is critical when every Ready node has one.',
    why: 'A volume there cannot reach enough of its replicas to write, and the taint keeps all new pods off the node.',
    lookAlikes:
      'A new volume raises the taint for seconds. A node that is down carries it as a matter of course, and for a moment after it returns.',
    remedy: 'List the faulty resources and restore the connection to their peers.',
    never:
      'Do not remove the taint: it returns, or pods start on a volume that cannot write. Do not use --discard-my-data on what may be the last good copy, nor "linstor node lost".',
  },
  examines: [need(Node)],
  consults: VOLUME_NEEDS,
  thresholds: { tainted: { default: '2m', meaning: 'How long a Ready node may carry the taint.' } },
  subjects: ({ snapshot }) => snapshot.all(Node),
  examine(node, context) {
    const { snapshot, age, ago, limits } = context;
    const taints = taintsOf(node);
    if (taints.length === 0 || !isReady(node) || isDeleting(node)) return undefined;
    const added = earliest(taints.map(({ timeAdded }) => timeAdded));
    const since = latest([added, conditionOf(node, 'Ready')?.lastTransitionTime]);
    // A new volume, or a node that has only just returned, has the taint until its replicas connect.
    const isNew = added !== undefined && age(added) < Math.min(CONNECTING, limits.tainted);
    if (isNew || hasJustReturned(node, limits.tainted, context)) return undefined;
    const { name } = node.metadata;
    const repelled = suspects(snapshot).includes(node) ? repelledPods(snapshot) : [];
    const isEverywhere = isEveryNodeTainted(snapshot);
    return {
      severity: isEverywhere ? 'critical' : 'warning',
      ...(since && { since, grace: limits.tainted }),
      summary: `A DRBD volume on node ${name} has lost quorum, and the node takes no new pods.`,
      evidence: [
        ...taints.map(
          ({ key = '', timeAdded }) =>
            `Taint ${key}${timeAdded ? `, for ${ago(timeAdded)}` : ''}: ${MEANINGS.get(key)}.`,
        ),
        isEverywhere && 'Every Ready node is tainted, so no pod can be scheduled.',
      ],
      remedy: REMEDY,
      group: TAINTED_NODES,
      columns: { node: name, taint: listOf(taints.map(({ key = '' }) => key.replace(/.*\//, ''))) },
      causes: [findingsOn(LinstorSatellite.ref(undefined, name), 'storage-node-offline')],
      symptoms: [
        ...stalledMounts(snapshot, name),
        ...repelled.map((pod) => findingsOn(pod, 'pods-failing', 'vm-not-running', 'disk-not-populated')),
      ],
    };
  },
});
