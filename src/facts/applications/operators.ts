import { isReady } from '../../resources/conditions.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isTenantNamespace } from '../../resources/labels.js';
import type { KubeObject } from '../../resources/object.js';
import { parseSelector } from '../../resources/selectors.js';
import type { StringMap } from '../../resources/shape.js';
import { withDescendants } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { unique } from '../../support/collections.js';
import { unreadyOf } from '../pods/readiness.js';
import { valuesOriginOf } from '../releases/values-origin.js';
import type { Run } from '../run.js';

/** The pods that write a kind's status. */
export interface Controller {
  /** For sentences: `mariadb-operator`. */
  readonly name: string;
  readonly namespace: string;
  /** A label selector in text form. */
  readonly labels: string;
  readonly container?: string;
}

export function podsOfOperator({ namespace, labels }: Controller, snapshot: Snapshot): readonly Pod[] {
  const selector = parseSelector(labels);
  return selector ? snapshot.select(Pod, namespace, selector) : [];
}

function findDownPods(controller: Controller, { snapshot }: Run): Pod[] {
  const pods = podsOfOperator(controller, snapshot);
  return pods.some(isReady) ? [] : unreadyOf(pods);
}

/** A controller's pods, if none of them is Ready. */
export const downPodsOf = (controller: Controller, run: Run): Pod[] => run.once(findDownPods, controller);

/** Whether a tenant sets its values, through an application. It reads HelmReleases. */
export const isTenants = (snapshot: Snapshot, object: KubeObject): boolean =>
  isTenantNamespace(object.metadata.namespace) && valuesOriginOf(snapshot, object).by === 'application';

/** The pods that an object owns at any depth, and those of its namespace with these labels. */
export const podsBehind = (snapshot: Snapshot, object: KubeObject, labels?: StringMap): Pod[] =>
  unique([
    ...withDescendants(snapshot, object).filter((child) => Pod.is(child)),
    ...(labels ? snapshot.select(Pod, object.metadata.namespace, { matchLabels: labels }) : []),
  ]);
