import { primariesOn, PRIMARY_NEEDS } from '../../facts/databases/primaries.js';
import { budgetsOver, describeHold, DRAIN_NEEDS, holdsOn, isLeftByDrains } from '../../facts/nodes/drains.js';
import type { Hold } from '../../facts/nodes/drains.js';
import { evacuationOf } from '../../facts/nodes/evacuation.js';
import { isServing } from '../../facts/pods/readiness.js';
import { budgetSteps } from '../../remedies/nodes/budgets.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import type { PodDisruptionBudget } from '../../resources/kinds/budget.js';
import type { Node } from '../../resources/kinds/node.js';
import { PostgresCluster } from '../../resources/kinds/postgres.js';
import { pathOf } from '../../resources/object.js';
import { groupBy } from '../../support/collections.js';
import { count, listOf } from '../../support/words.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context } from '../../verdicts/verdict.js';
import { rebootCheck } from '../reboot-check.js';
import type { Reason } from '../reboot-check.js';

const isOverPrimary = ({ spec }: PodDisruptionBudget) =>
  ['cnpg.io/instanceRole', 'role'].some((key) => spec?.selector?.matchLabels?.[key] === 'primary');

function closedBudgets(node: Node, context: Context): Reason[] {
  const { snapshot } = context;
  // The budget over a Postgres primary is always closed, and lets go of the pod once the operator has switched over.
  const switched = new Set(primariesOn(node, context).flatMap(({ pod, obstacle }) => (obstacle ? [] : pod)));
  const mayOpen = ({ pod, budget }: Hold) =>
    isOverPrimary(budget) && (switched.has(pod) || !snapshot.knowsAll(PostgresCluster));
  return holdsOn(snapshot, node)
    .filter((hold) => hold.overlap || !mayOpen(hold))
    .map((hold) => ({
      resource: hold.budget,
      severity: 'warning',
      summary: `A drain cannot evict pod ${pathOf(hold.pod)}: ${describeHold(hold)}.`,
      hurts: [hold.pod],
      causes: [
        findingsOn(hold.pod, 'reboot-etcd-quorum', 'reboot-ovn-quorum', 'reboot-database-primary', 'reboot-members'),
      ],
      remedy: budgetSteps(hold).slice(0, 1),
    }));
}

/** An evicted pod that cannot start elsewhere never gives its share of the budget back. */
function budgetsThatRunOut(node: Node, context: Context): Reason[] {
  const { leaving = [], stranded = [] } = evacuationOf(node, context) ?? {};
  const stuck = new Set(stranded.map(({ pod }) => pod));
  const evicted = leaving.filter((pod) => isServing(pod) && !isLeftByDrains(pod));
  return [...groupBy(evicted, (pod) => budgetsOver(context.snapshot, pod)[0])].flatMap(([budget, pods]) => {
    const allowed = budget.status?.disruptionsAllowed;
    if (allowed === undefined || (budget.status?.observedGeneration ?? Infinity) < (budget.metadata.generation ?? 0))
      context.notChecked(`budget ${pathOf(budget)} has no status for its present spec yet`);
    const lost = pods.filter((pod) => stuck.has(pod)).map(({ metadata }) => metadata.name);
    if (!allowed || pods.length <= allowed || lost.length < allowed) return [];
    return {
      resource: budget,
      severity: 'warning',
      summary: `Budget ${pathOf(budget)} allows ${count(allowed, 'eviction')} and has ${pods.length} pods on node ${node.metadata.name}, of which ${listOf(lost)} cannot start elsewhere.`,
      hurts: pods,
      causes: pods.map((pod) => findingsOn(pod, 'reboot-etcd-quorum', 'reboot-database-primary')),
      remedy: [
        step(
          `Spread the pods of budget ${pathOf(budget)} over more nodes, or agree an outage with their owner.`,
          describe(budget),
        ),
      ],
    };
  });
}

export const rebootBudget = rebootCheck({
  id: 'reboot-budget',
  title: 'A disruption budget would hold the drain',
  explanation: {
    detects:
      'A pod on the node whose PodDisruptionBudget allows no eviction, or that two budgets select. Also a budget that the drain uses up, on pods that cannot start elsewhere.',
    why: 'The drain never ends. A reboot without it takes more replicas away than the service can spare.',
    lookAlikes: 'The budgets of VMs, and that of a Postgres primary which can switch over, open by themselves.',
    remedy: 'Repair the unready pods of the budget, or add a replica.',
    never: 'Do not delete the budget, which its operator makes again, or drain with --disable-eviction.',
  },
  reads: [...DRAIN_NEEDS, ...PRIMARY_NEEDS],
  together: (size, node) => `${size} disruption budgets would hold the drain of node ${node}`,
  find: (node, context) => [...closedBudgets(node, context), ...budgetsThatRunOut(node, context)],
});
