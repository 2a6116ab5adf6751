import { CONTROLLER } from '../../facts/platform/components.js';
import type { Run } from '../../facts/run.js';
import type { TenantGateway } from '../../resources/kinds/applications.js';
import { nameOf } from '../../resources/object.js';
import type { ObjectRef } from '../../resources/object.js';
import { deleteObject, requestReconcile } from '../changes.js';
import { logsOf, wakeSteps } from '../platform/components.js';
import { get } from '../reads.js';
import { step } from '../step.js';
import type { Step } from '../step.js';
import { untilResolved } from '../waits.js';

export const readControllerLog = step('Read the log of cozystack-controller.', logsOf(CONTROLLER));

export const wakeController = ({ snapshot }: Run): Step[] => [
  step('See whether cozystack-controller runs.', get(CONTROLLER)``),
  readControllerLog,
  ...wakeSteps(snapshot, CONTROLLER, 'It then looks at every gateway again.'),
  step('Wait until cozystack-controller has reconciled the gateways.', untilResolved(5)),
];

/** For an object that bears the name of one that the controller would make. */
export const makeWayFor = (gateway: TenantGateway, foreign: ObjectRef, run: Run): Step[] => [
  step(`Save ${nameOf(foreign)}, and learn who made it.`, get(foreign)`-o yaml`),
  step(
    `Delete ${nameOf(foreign)}. Traffic that depends on it stops until cozystack-controller has built its own.`,
    deleteObject(foreign),
    { onlyIf: `${nameOf(foreign)} is saved, and whatever made it will not make it again` },
  ),
  step(
    `Have cozystack-controller look at ${nameOf(gateway)} at once. It does not notice the deletion, and its next retry can be 16 minutes away.`,
    requestReconcile(gateway, run),
  ),
  step(`Wait until ${nameOf(gateway)} is reconciled.`, untilResolved(5)),
];
