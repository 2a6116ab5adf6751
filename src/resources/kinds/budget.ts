import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { status } from '../object.js';
import { LABEL_SELECTOR } from '../selectors.js';
import { number, scalar, text } from '../shape.js';

export const PodDisruptionBudget = defineKind({
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  plural: 'poddisruptionbudgets',
  fields: {
    spec: { selector: LABEL_SELECTOR, minAvailable: scalar, maxUnavailable: scalar, unhealthyPodEvictionPolicy: text },
    status: status({
      disruptionsAllowed: number,
      currentHealthy: number,
      desiredHealthy: number,
      expectedPods: number,
    }),
  },
});
export type PodDisruptionBudget = ObjectOf<typeof PodDisruptionBudget>;
