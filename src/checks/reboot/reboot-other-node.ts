import { livePodsOn } from '../../facts/nodes/drains.js';
import { cordonedSince } from '../../facts/nodes/occupancy.js';
import { absenceOf } from '../../facts/nodes/quorums.js';
import { isUnready } from '../../facts/pods/readiness.js';
import { uncordonStep } from '../../remedies/nodes/recovery.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { conditionOf } from '../../resources/conditions.js';
import { Node } from '../../resources/kinds/node.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { pathOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { formatDuration, MINUTE } from '../../support/time.js';
import { listOf } from '../../support/words.js';
import type { Context } from '../../verdicts/verdict.js';
import { rebootCheck } from '../reboot-check.js';
import type { Reason } from '../reboot-check.js';

type Limit = 'away' | 'settle' | 'agents';

/** A node that became Ready this soon after it was made has joined, and has nothing to catch up with. */
const JOINING = 10 * MINUTE;

const readySince = (node: Node) => conditionOf(node, 'Ready')?.lastTransitionTime;

function whileAway(node: Node, absence: string, { age, ago, limits }: Context<Limit>): Reason {
  const { name } = node.metadata;
  const since = absence === 'cordoned' ? cordonedSince(node) : readySince(node);
  const state = since ? `Node ${name} has been ${absence} for ${ago(since)}` : `Node ${name} is ${absence}`;
  if (age(since) >= limits.away)
    return { resource: node, severity: 'info', summary: `${state}, and is not counted on.`, remedy: [] };
  return {
    resource: node,
    severity: 'warning',
    summary: `${state}, so two nodes would be away at once.`,
    remedy: [
      absence === 'cordoned'
        ? uncordonStep(node, `the maintenance of node ${name} is over`)
        : step(`Wait until node ${name} is back, or find out why it is not.`, describe(node)),
    ],
  };
}

function whileReturning(node: Node, { snapshot, age, ago, limits }: Context<Limit>): Reason | undefined {
  const since = readySince(node);
  if (!since || age(node.metadata.creationTimestamp) - age(since) < JOINING) return undefined;
  const { name } = node.metadata;
  const isAgent = ({ metadata }: Pod) => metadata.ownerReferences?.[0]?.kind === 'DaemonSet';
  const starting = age(since) < limits.agents ? livePodsOn(snapshot, node).filter(isAgent).filter(isUnready) : [];
  if (starting.length === 0 && age(since) >= limits.settle) return undefined;
  const why =
    starting.length > 0
      ? `these of its agents are not Ready yet: ${listOf(starting.map(pathOf), 3)}`
      : `gets ${formatDuration(limits.settle)} for its replicas to catch up`;
  return {
    resource: node,
    severity: 'warning',
    summary: `Node ${name} came back ${ago(since)} ago, and ${why}.`,
    remedy: [step(`Wait until node ${name} has settled, which --wait does.`)],
  };
}

export const rebootOtherNode = rebootCheck({
  id: 'reboot-other-node',
  title: 'Another node is away, or only just back',
  explanation: {
    detects:
      'Another node that has lately gone down or been cordoned, that has only just become Ready again, or whose DaemonSet pods are still starting after that.',
    why: 'A node is Ready before its network, storage and replicas are, and not every replica says that it is behind.',
    lookAlikes:
      'A node that has long been away is a notice, and the other checks count without it. A new node needs no time to settle.',
    remedy: 'Finish one node before the next: wait for it, and uncordon it.',
    never: 'Do not go on to the next node because kubectl shows this one as Ready.',
  },
  thresholds: {
    away: { default: '1h', meaning: 'How long a node that is down or cordoned holds up the others.' },
    settle: { default: '2m', meaning: 'How long a node must have been Ready again.' },
    agents: { default: '15m', meaning: 'How long after its return a DaemonSet pod that is not Ready holds them up.' },
  },
  reads: [need(Pod)],
  together: (size, _, isExpected) =>
    `${size} other nodes are ${isExpected ? 'not counted on' : 'away or only just back'}`,
  find: (node, context) =>
    context.snapshot.all(Node).map((other) => {
      if (other === node) return undefined;
      const absence = absenceOf(other);
      return absence ? whileAway(other, absence, context) : whileReturning(other, context);
    }),
});
