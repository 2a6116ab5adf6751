import { describeHold, DRAIN_NEEDS, holdsOn, wasDrained } from '../../facts/nodes/drains.js';
import type { Hold } from '../../facts/nodes/drains.js';
import { cordonedSince } from '../../facts/nodes/occupancy.js';
import { nodeOutageOf } from '../../facts/nodes/outages.js';
import { unreadyOf } from '../../facts/pods/readiness.js';
import { CONTROLLER_NEEDS } from '../../facts/pods/workloads.js';
import { budgetSteps } from '../../remedies/nodes/budgets.js';
import { uncordonStep } from '../../remedies/nodes/recovery.js';
import { step } from '../../remedies/step.js';
import { untilResolved } from '../../remedies/waits.js';
import { conditionIf } from '../../resources/conditions.js';
import { PodDisruptionBudget } from '../../resources/kinds/budget.js';
import { Node } from '../../resources/kinds/node.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { pathOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { earliest, latest } from '../../support/time.js';
import { count } from '../../support/words.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const MOST_ADVISED = 3;

const closedSince = ({ budget }: Hold) =>
  conditionIf(budget, 'DisruptionAllowed', 'False')?.lastTransitionTime ?? budget.metadata.creationTimestamp;

const unreadyUnder = (snapshot: Snapshot, { budget }: Hold) =>
  unreadyOf(snapshot.select(Pod, budget.metadata.namespace, budget.spec?.selector ?? {}));

export const drainHeldByBudget = defineCheck({
  id: 'drain-held-by-budget',
  area: 'cluster',
  title: 'A disruption budget holds a cordoned node',
  explanation: {
    detects:
      'A node that has long been cordoned and holds a pod whose PodDisruptionBudget allows no eviction, or that two budgets select.',
    why: 'A drain retries the eviction for ever, so the node upgrade that waits for it never ends. A budget over a single replica never allows one.',
    lookAlikes:
      'A budget that is closed for minutes while a replica moves is quiet. Where pods that could be evicted are still there, no drain has run, and it is a notice; so is a cordon that carries no date. VMs are left to drain-blocked.',
    remedy:
      'Repair the unready pods of the budget, or add a replica. Failing that, agree an outage and delete the pod, or put the maintenance off.',
    never:
      'Do not delete the budget, which its operator makes again, or drain with --disable-eviction: that goes past every budget, and can cost a quorum.',
  },
  examines: [need(Node)],
  consults: [...DRAIN_NEEDS, ...CONTROLLER_NEEDS],
  thresholds: { held: { default: '30m', meaning: 'How long a budget may hold a pod on a cordoned node.' } },
  subjects: ({ snapshot }) => snapshot.all(Node).filter((node) => node.spec?.unschedulable && !nodeOutageOf(node)),
  examine(node, { snapshot, namespace, age, ago, limits, notChecked }) {
    const { name } = node.metadata;
    const cordoned = cordonedSince(node);
    if (cordoned && age(cordoned) < limits.held) return undefined;
    if (![Pod, PodDisruptionBudget].every((kind) => snapshot.knowsAll(kind, { namespace })))
      notChecked(`the pods on cordoned node ${name} or their disruption budgets could not all be read`);
    const holds = holdsOn(snapshot, node).filter((hold) => age(closedSince(hold)) >= limits.held);
    const [first] = holds;
    if (!first) return undefined;
    const isDraining = wasDrained(snapshot, node);
    const held =
      holds.length > 1 ? `budgets keep ${count(holds.length, 'pod')}` : `budget keeps pod ${pathOf(first.pod)}`;
    return {
      severity: isDraining && cordoned ? 'warning' : 'info',
      summary: `Node ${name} ${cordoned ? `has been cordoned for ${ago(cordoned)}` : 'is cordoned'}, and ${holds.length > 1 ? '' : 'a '}disruption ${held} on it.`,
      since: cordoned && latest([cordoned, earliest(holds.map(closedSince))]),
      evidence: [
        ...holds.map((hold) => `Pod ${pathOf(hold.pod)}: ${describeHold(hold)}.`),
        isDraining ? 'All that a drain can evict has left the node.' : 'A drain of the node would not end.',
      ],
      hurts: holds.map(({ pod }) => pod),
      causes: holds.flatMap((hold) => unreadyUnder(snapshot, hold)).map((pod) => findingsOn(pod)),
      remedy: [
        ...holds.slice(0, MOST_ADVISED).flatMap(budgetSteps),
        uncordonStep(node, 'you put the maintenance off, and have stopped the drain'),
        step(`Wait until no budget holds node ${name}.`, untilResolved(15)),
      ],
    };
  },
});
