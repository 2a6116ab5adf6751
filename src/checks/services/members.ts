import { conditionOf, isReady } from '../../resources/conditions.js';
import { Node, PersistentVolumeClaim } from '../../resources/kinds/core.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { claimNamesOf, podState } from '../../resources/pods.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { kubectl } from '../../support/shell.js';
import type { Command } from '../../support/shell.js';
import { findingsOn } from '../check.js';
import type { Context, Link } from '../check.js';
import { describe } from '../remedy.js';

export const unreadyOf = (pods: readonly Pod[]): Pod[] =>
  pods.filter((pod) => !isReady(pod) && pod.status?.phase !== 'Succeeded');

export const unreadySince = (pod: Pod): string | undefined =>
  conditionOf(pod, 'Ready')?.lastTransitionTime ?? pod.metadata.creationTimestamp;

export const podFact = (pod: Pod): string =>
  `Pod ${pod.metadata.name}${pod.spec?.nodeName ? ` on ${pod.spec.nodeName}` : ''}: ${podState(pod)}`;

export const nodeCause = (name: string | undefined): Link | undefined =>
  name ? findingsOn(Node.ref(undefined, name), 'node-not-ready') : undefined;

/** Whatever is reported about these pods, their claims and their nodes. */
export const causesOfPods = (pods: readonly Pod[]): Link[] =>
  present(
    pods.flatMap((pod) => [
      findingsOn(pod),
      nodeCause(pod.spec?.nodeName),
      ...claimNamesOf(pod).map((name) => findingsOn(PersistentVolumeClaim.ref(pod.metadata.namespace, name))),
    ]),
  );

/** An operator that is down explains an object that nobody has acted on. */
export const causesInOperator = (snapshot: Snapshot, namespace: string): Link[] =>
  causesOfPods(unreadyOf(snapshot.inNamespace(Pod, namespace)).filter((pod) => pod.status?.phase !== 'Failed'));

/** A pod that has not started has no log, only events. */
export function inspect(pod: Pod): Command {
  const { namespace, name } = pod.metadata;
  return pod.status?.phase === 'Pending'
    ? describe(pod)
    : kubectl`-n ${namespace} logs ${name} --all-containers --tail=50`;
}

export const PLANNED_REBOOT = {
  default: '15m',
  meaning: 'How long a cordoned node may be down before what runs on it is missed.',
} as const;

export function isRebooting(name: string | undefined, { snapshot, age, limits }: Context<'plannedReboot'>): boolean {
  const node = snapshot.get(Node, undefined, name);
  if (!node?.spec?.unschedulable || isReady(node)) return false;
  return age(conditionOf(node, 'Ready')?.lastTransitionTime) < limits.plannedReboot;
}

export const areRebooting = (pods: readonly Pod[], context: Context<'plannedReboot'>): boolean =>
  pods.length > 0 && pods.every((pod) => isRebooting(pod.spec?.nodeName, context));
