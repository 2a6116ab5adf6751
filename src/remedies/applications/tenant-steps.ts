import { isApplicationType } from '../../resources/tenant-applications.js';
import { kindIdOf, nameOf } from '../../resources/object.js';
import type { KubeObject, ObjectRef } from '../../resources/object.js';
import { args, joined } from '../../support/shell.js';
import { byHand } from '../changes.js';
import { kubectlIn, typeOf } from '../kubectl-words.js';
import { isChange } from '../operation.js';
import type { Operation } from '../operation.js';
import { disruptive, step } from '../step.js';
import type { Step, StepOptions } from '../step.js';

// The rules of Cozystack's tenant roles, 1.4 to 1.6. None grants pods/log.
const READABLE =
  /^(Pod|Service|Endpoints|Event|ResourceQuota|Ingress\.networking\.k8s\.io|WorkloadMonitor\.cozystack\.io)$/;
const BACKUPS = /^(Plan|BackupJob|RestoreJob)\.backups\.cozystack\.io$/;

const isOwn = (target: ObjectRef) => isApplicationType(target) || BACKUPS.test(kindIdOf(target));

/** Whether a tenant's administrator could carry it out. What names no object cannot be told, and counts as no. */
export function isWithinTenantsRights(operation: Operation, namespace: string | undefined): boolean {
  const { type, targets } = operation;
  if (type === 'manual' && !operation.command) return true;
  if (type === 'wait' && operation.goal.is === 'resolved') return true;
  if (targets.length === 0 || targets.some((target) => target.namespace !== namespace)) return false;
  if (type === 'read' && operation.showsLog) return false;
  if (type === 'read' || type === 'wait') return targets.every((one) => isOwn(one) || READABLE.test(kindIdOf(one)));
  return targets.every((one) => isOwn(one) || (type === 'delete' && kindIdOf(one) === 'Pod'));
}

/** The steps that a tenant can take. A change that rests on one which they cannot make is left out with it. */
export function stepsForTenant(steps: readonly Step[], namespace: string | undefined): Step[] {
  const isAllowed = ({ operation }: Step) => isWithinTenantsRights(operation, namespace);
  const acts = ({ operation }: Step) => isChange(operation) || operation.type === 'manual';
  const firstBarred = steps.findIndex((one) => acts(one) && !isAllowed(one));
  return steps.filter(
    (one, index) => isAllowed(one) && (firstBarred < 0 || index < firstBarred || !acts(one) || one.standsAlone),
  );
}

/** The command is in the sentence, since the operator runs it with a context of their own. */
export const handOver = (id: string, namespace: string | undefined): Step =>
  step(
    `Send your operator the id ${id}: this is their move. With their rights, "cozy doctor -n ${namespace}" shows the cause.`,
  );

export const correctValues = (application: KubeObject, what: string, options?: StepOptions): Step =>
  disruptive(
    `${what} in the values of ${nameOf(application)}, here or in the dashboard. That starts a Helm upgrade.`,
    byHand(
      joined(kubectlIn(application.metadata.namespace), args`edit ${typeOf(application)} ${application.metadata.name}`),
      application,
    ),
    options,
  );
