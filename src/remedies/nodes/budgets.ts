import type { Hold } from '../../facts/nodes/drains.js';
import type { PodDisruptionBudget } from '../../resources/kinds/budget.js';
import { pathOf } from '../../resources/object.js';
import { present } from '../../support/collections.js';
import { deleteObject } from '../changes.js';
import { describe } from '../reads.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';

const lacksPods = ({ status }: PodDisruptionBudget) => (status?.currentHealthy ?? 0) < (status?.expectedPods ?? 0);

export function budgetSteps({ pod, budget, overlap }: Hold): Step[] {
  const cure = overlap
    ? `Narrow the selector of budget ${pathOf(budget)} or ${overlap.metadata.name}, so that each pod has one.`
    : lacksPods(budget)
      ? `Get the other pods of budget ${pathOf(budget)} Ready, so that it allows an eviction again.`
      : `Give the workload of budget ${pathOf(budget)} another replica, in its application's values or its manifest.`;
  return present([
    step(cure, describe(budget)),
    // Nothing would bring back a pod without an owner.
    pod.metadata.ownerReferences?.length &&
      disruptive(
        `Delete pod ${pathOf(pod)}, which goes past its budget. If its volume exists only on this node, it stays down until the node is back.`,
        deleteObject(pod),
        { onlyIf: 'its owner accepts an outage of the service', standsAlone: true },
      ),
  ]);
}
