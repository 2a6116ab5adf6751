import type { TenantRole } from '../../facts/applications/tenant-sight.js';
import { kindIdOf, nameOf } from '../../resources/object.js';
import type { KubeObject, ObjectRef } from '../../resources/object.js';
import { isApplicationType } from '../../resources/tenant-applications.js';
import { args, joined } from '../../support/shell.js';
import { byHand } from '../changes.js';
import { kubectlIn, typeOf } from '../kubectl-words.js';
import { effectOf } from '../operation.js';
import type { Operation } from '../operation.js';
import { disruptive, step } from '../step.js';
import type { Step, StepOptions } from '../step.js';

// The rules of Cozystack's tenant roles, 1.4 to 1.6. None grants pods/log or pods/exec.
const READABLE =
  /^(Pod|Service|Endpoints|Event|ResourceQuota|Ingress\.networking\.k8s\.io|WorkloadMonitor\.cozystack\.io)$/;
const BACKUPS = /^(Plan|BackupJob|RestoreJob)\.backups\.cozystack\.io$/;
const FOR_SUPER_ADMINS = new Set([
  'BootBox',
  'Etcd',
  'ExternalDNS',
  'Ingress',
  'KubernetesNodes',
  'Monitoring',
  'Tenant',
]);

type Level = TenantRole | 'super-admin';

function mayTouch(level: Level, { type }: Operation, target: ObjectRef): boolean {
  const kind = kindIdOf(target);
  const isBackup = BACKUPS.test(kind) && level !== 'account';
  if (effectOf({ type }) === 'read') return isApplicationType(target) || isBackup || READABLE.test(kind);
  if (level === 'reader') return false;
  if (isApplicationType(target)) return level !== 'admin' || !FOR_SUPER_ADMINS.has(target.kind);
  return isBackup || (type === 'delete' && kind === 'Pod' && level !== 'account');
}

/** A command that names no object cannot be judged, and counts as barred. */
function mayRun(level: Level, operation: Operation, namespace: string | undefined): boolean {
  const { type, targets } = operation;
  if (type === 'manual' && !operation.command) return true;
  if (type === 'wait' && operation.goal.is === 'resolved') return true;
  if (targets.length === 0 || (type === 'read' && operation.showsLog)) return false;
  return targets.every((target) => target.namespace === namespace && mayTouch(level, operation, target));
}

export const acts = ({ operation }: Step): boolean => effectOf(operation) !== 'read';

/** The step as this role can take it: whole, in other words, or as a request to whoever in the tenant may. */
function adapted(given: Step, role: TenantRole, namespace: string | undefined): Step | undefined {
  const { description, operation, tenantsWay } = given;
  if (mayRun(role, operation, namespace)) return given;
  if (tenantsWay) return { ...given, ...step(tenantsWay.description), onlyIf: tenantsWay.onlyIf };
  const able = (['admin', 'super-admin'] as const).find((level) => mayRun(level, operation, namespace));
  if (!able || !acts(given)) return undefined;
  const request = `Ask whoever is ${able} of ${namespace}, since your role may not do this: ${description}`;
  return { ...given, description: request, operation: byHand(undefined, operation.targets) };
}

/** The steps that a tenant can take. A change that rests on one which they cannot make is left out with it. */
export function stepsForTenant(steps: readonly Step[], role: TenantRole, namespace: string | undefined): Step[] {
  let isBarred = false;
  return steps.flatMap((given) => {
    const mine = adapted(given, role, namespace);
    isBarred ||= !mine && acts(given);
    return mine && (!isBarred || !acts(mine) || mine.standsAlone) ? mine : [];
  });
}

/** It quotes no id, since the operator may find a deeper cause, which has another. */
export const handOver = (namespace: string | undefined): Step =>
  step(`Send this incident to your operator, who can see more with "cozy doctor -n ${namespace}".`);

export const correctValues = (application: KubeObject, what: string, options?: StepOptions): Step =>
  disruptive(
    `${what} in the values of ${nameOf(application)}. That starts a Helm upgrade.`,
    byHand(
      joined(kubectlIn(application.metadata.namespace), args`edit ${typeOf(application)} ${application.metadata.name}`),
      application,
    ),
    options,
  );
