import type { Controller } from '../../facts/applications/operators.js';
import { podsOfOperator } from '../../facts/applications/operators.js';
import { isServing } from '../../facts/pods/readiness.js';
import { workloadOf } from '../../facts/pods/workloads.js';
import { valuesOriginOf } from '../../facts/releases/values-origin.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { Deployment } from '../../resources/kinds/workloads.js';
import { keyOf, nameOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Maybe } from '../../support/collections.js';
import { uniqueBy } from '../../support/collections.js';
import { restart } from '../changes.js';
import { inspect } from '../pods/inspect.js';
import { describe, showLogs } from '../reads.js';
import { setValues } from '../releases/values.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { untilResolved, untilRolledOut } from '../waits.js';

type Values = Readonly<Record<string, unknown>>;

/** Where to learn more about an object that its operator calls broken. */
export const lookAt = (object: KubeObject, downPod?: Pod, controller?: Controller): Maybe<Step>[] => [
  downPod && step(`See why ${nameOf(downPod)} is not ready.`, inspect(downPod)),
  step(`Read the status and events of ${nameOf(object)}.`, describe(object)),
  controller &&
    step(
      `Look for ${object.metadata.name} in the log of ${controller.name}.`,
      showLogs(controller.namespace, controller.labels, { container: controller.container, tail: 200 }),
    ),
];

/**
 * For an error that the object's own settings cause. Helm undoes an edit of the object itself.
 * `values` are those of the application whose chart renders it, and are used for no other origin.
 */
export function correctValues(object: KubeObject, snapshot: Snapshot, what: string, values?: Values): Maybe<Step>[] {
  const origin = valuesOriginOf(snapshot, object);
  const patch = values && origin.by === 'application' && setValues(origin, values);
  return [disruptive(`${what} in ${origin.text}. That starts a Helm upgrade.`, patch), patch && awaitRecovery(object)];
}

export const awaitRecovery = (object: KubeObject, minutes = 10): Step =>
  step(`Wait until the operator reports ${nameOf(object)} well again.`, untilResolved(minutes));

/** For an object that its operator should have acted on, while that operator's pods read Ready. */
export function wakeOperator(object: KubeObject, controller: Controller, snapshot: Snapshot): Step[] {
  const owners = podsOfOperator(controller, snapshot)
    .filter(isServing)
    .map((pod) => workloadOf(snapshot, pod).owner);
  const deployments = uniqueBy(owners, keyOf).filter(({ kind }) => kind === Deployment.kind);
  if (deployments.length !== 1) return [];
  return [
    step(`Restart ${controller.name}, so that it looks at ${nameOf(object)} again.`, restart(deployments), {
      onlyIf: `the log of ${controller.name} shows no recent work on ${object.metadata.name}, and none under way on another object`,
    }),
    step(`Wait until ${controller.name} runs again.`, untilRolledOut(deployments)),
    awaitRecovery(object),
  ];
}
