import { componentOf } from '../../facts/platform/components.js';
import { nameOf } from '../../resources/object.js';
import type { ObjectRef, Referent } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { restart, scale } from '../changes.js';
import type { Read, Restart, Scale } from '../operation.js';
import { showLog } from '../reads.js';
import { step } from '../step.js';
import type { Step, StepOptions } from '../step.js';
import { untilCondition, untilRolledOut } from '../waits.js';

export const logsOf = (component: ObjectRef, container?: string): Read =>
  showLog(component, { container: container ?? component.name, tail: 100 });

/** What gets a component to look at everything again. A restart starts no pod of one that is scaled to zero. */
const wake = (snapshot: Snapshot, ref: ObjectRef): Restart | Scale =>
  componentOf(snapshot, ref)?.spec?.replicas === 0 ? scale(ref, { from: 0, to: 1 }) : restart(ref);

/** Starts a component anew, and waits until it runs. `effect` is a sentence on what that brings about. */
export function wakeSteps(snapshot: Snapshot, ref: ObjectRef, effect: string, options: StepOptions = {}): Step[] {
  const operation = wake(snapshot, ref);
  const isStopped = operation.type === 'scale';
  const onlyIf = present([options.onlyIf, isStopped && `nobody stopped ${ref.name} on purpose`]).join(', and ');
  return [
    step(`${isStopped ? 'Start' : 'Restart'} ${ref.name}. ${effect}`, operation, { ...options, onlyIf }),
    step(`Wait until the new ${ref.name} pod runs.`, untilRolledOut(ref)),
  ];
}

/** For what the operator or a controller of Flux settles within moments. */
export const awaitReady = (object: Referent): Step =>
  step(`Wait until ${nameOf(object)} is Ready.`, untilCondition(object, 'Ready', 2));
