import { isReady } from '../../resources/conditions.js';
import { PersistentVolumeClaim } from '../../resources/kinds/core.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { claimNamesOf, podState } from '../../resources/pods.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import type { Command } from '../../support/shell.js';
import { findingsOn } from '../check.js';
import type { Link, Run } from '../check.js';
import { awaitsReboot, fallenNodeLink, nodesDisplacing } from '../cluster/outages.js';
import { podLogsOf } from '../cluster/pod-remedies.js';
import { describe } from '../remedy.js';

export const unreadyOf = (pods: readonly Pod[]): Pod[] =>
  pods.filter((pod) => !isReady(pod) && pod.status?.phase !== 'Succeeded');

export const podFact = (pod: Pod): string =>
  `Pod ${pod.metadata.name}${pod.spec?.nodeName ? ` on ${pod.spec.nodeName}` : ''}: ${podState(pod)}`;

/** Whatever is reported about these pods, their claims and their nodes. */
export const causesOfPods = (snapshot: Snapshot, pods: readonly Pod[]): Link[] =>
  present(
    pods.flatMap((pod) => [
      findingsOn(pod),
      fallenNodeLink(snapshot, pod.spec?.nodeName),
      ...nodesDisplacing(snapshot, pod).map((node) => findingsOn(node, 'node-not-ready')),
      ...claimNamesOf(pod).map((name) => findingsOn(PersistentVolumeClaim.ref(pod.metadata.namespace, name))),
    ]),
  );

/** An operator that is down explains an object that nobody has acted on. */
export const causesInOperator = (snapshot: Snapshot, namespace: string, bystanders?: RegExp): Link[] =>
  causesOfPods(
    snapshot,
    unreadyOf(snapshot.inNamespace(Pod, namespace)).filter(
      (pod) => pod.status?.phase !== 'Failed' && !bystanders?.test(pod.metadata.name),
    ),
  );

/** A pod that has not started has no log, only events. */
export const inspect = (pod: Pod): Command =>
  pod.status?.phase === 'Pending' ? describe(pod) : podLogsOf(pod, undefined);

export const areRebooting = (pods: readonly Pod[], run: Run): boolean =>
  pods.length > 0 && pods.every((pod) => awaitsReboot(pod, run));
