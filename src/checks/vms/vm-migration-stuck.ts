import { logAbout, podsOfController } from '../../facts/controllers/controller.js';
import { PLACEMENT_NEEDS } from '../../facts/pods/placement.js';
import { VIRT_CONTROLLER, VIRT_HANDLER } from '../../facts/vms/controllers.js';
import {
  failedMigrationsOf,
  hindranceOf,
  isQueued,
  migrationPurposeOf,
  migrationQueue,
  pendingResizeOf,
  phaseSince,
  targetPodOf,
  unfinishedMigrationsOf,
} from '../../facts/vms/migrations.js';
import { deleteObject } from '../../remedies/changes.js';
import { describe } from '../../remedies/reads.js';
import { disruptive, step } from '../../remedies/step.js';
import { placeVm } from '../../remedies/vms/placement.js';
import { restartVm } from '../../remedies/vms/virtctl.js';
import { untilResolved } from '../../remedies/waits.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import {
  VirtualMachine,
  VirtualMachineInstance,
  VirtualMachineInstanceMigration,
} from '../../resources/kinds/kubevirt.js';
import { Node } from '../../resources/kinds/node.js';
import { isDeleting, pathOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { present } from '../../support/collections.js';
import { count } from '../../support/words.js';
import { fallenNodeLink } from '../../verdicts/nodes/fallen-node.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const thresholds = {
  failingFor: { default: '5m', meaning: 'How long the migrations of a VM may fail or be refused.' },
  preparingFor: { default: '30m', meaning: 'How long a migration may stay in one phase before it copies memory.' },
  copyingFor: { default: '6h', meaning: "How long a migration may copy a guest's memory." },
  forgottenAfter: { default: '1h', meaning: 'How long repeated failures count once nothing asks the VM to move.' },
};
type Run = Context<keyof typeof thresholds>;

function isOverdue(migration: VirtualMachineInstanceMigration, { snapshot, limits, age }: Run): boolean {
  const limit = migration.status?.phase === 'Running' ? limits.copyingFor : limits.preparingFor;
  if (age(phaseSince(migration)) < limit) return false;
  if (!isQueued(migration)) return true;
  const { isBusy, lastMoved } = migrationQueue(snapshot);
  const isMoving = isBusy || (lastMoved !== undefined && age(lastMoved) < limit);
  return snapshot.knowsAll(VirtualMachineInstanceMigration) && !isMoving;
}

/** One failure is forgiven if the retry goes well, or if nothing needs the VM to move. */
function troubleOf(vmi: VirtualMachineInstance, run: Run) {
  const { snapshot, limits, age, ago } = run;
  const [current] = unfinishedMigrationsOf(snapshot, vmi);
  const failures = failedMigrationsOf(snapshot, vmi);
  const last = failures.at(-1);
  const hindrance = current && hindranceOf(snapshot, current);
  const repeats =
    failures.length > 1 && (current !== undefined || age(last && phaseSince(last)) < limits.forgottenAfter);
  const isLeftUndone = last !== undefined && !current && migrationPurposeOf(vmi) !== undefined;
  const scene = { current, failures, last, hindrance };
  if (hindrance || repeats || isLeftUndone) {
    const why = hindrance?.brief ?? `${count(failures.length, 'migration has', 'migrations have')} failed`;
    return { ...scene, why, since: (failures[0] ?? current)?.metadata.creationTimestamp, grace: limits.failingFor };
  }
  if (!current || !isOverdue(current, run)) return undefined;
  const since = phaseSince(current);
  const why = `its migration has been ${current.status?.phase ?? 'Pending'} for ${ago(since)}`;
  return { ...scene, why, since, grace: undefined };
}

export const vmMigrationStuck = defineCheck({
  id: 'vm-migration-stuck',
  area: 'vms',
  title: "A VM's migration or resize never ends",
  explanation: {
    detects:
      'A running VM whose live migration finds no node, is refused by a quota, keeps failing or stays in one phase. It says which resize, evacuation or KubeVirt update waits for that migration.',
    why: 'KubeVirt applies more memory or CPU sockets by migrating the VM into a larger launcher on another node, and retries for ever. Meanwhile the application shows the new size and reads Ready, and the guest has the old one.',
    lookAlikes:
      'A migration that is queued while others move, one failure whose retry goes well, and old failures of a VM that nothing asks to move are quiet. A VM that holds up a drain is left to drain-blocked.',
    remedy:
      "Make room on another node or in the tenant's quota: a migration needs a second launcher beside the first. A restart applies a resize without one. Cancel a migration that hangs.",
    never: 'Do not delete either launcher pod: one of them runs the guest.',
  },
  examines: [need(VirtualMachineInstanceMigration)],
  requires: [need(VirtualMachineInstance)],
  consults: [
    ...PLACEMENT_NEEDS,
    need(VirtualMachine),
    need(HelmRelease),
    ...[VIRT_CONTROLLER, VIRT_HANDLER].map(podsOfController),
  ],
  asks: ['drain-blocked'],
  thresholds,
  subjects: ({ snapshot }) =>
    snapshot.all(VirtualMachineInstance).filter((vmi) => vmi.status?.phase === 'Running' && !isDeleting(vmi)),
  examine(vmi, context) {
    const trouble = troubleOf(vmi, context);
    if (!trouble) return undefined;
    const { snapshot } = context;
    const node = snapshot.get(Node, undefined, vmi.status?.nodeName);
    if (node && context.verdictOf('drain-blocked', node)?.covers?.includes(vmi)) return undefined;
    const { current, failures, last, hindrance, why, since, grace } = trouble;
    const vm = snapshot.get(VirtualMachine, vmi.metadata.namespace, vmi.metadata.name) ?? vmi;
    const name = `VM ${pathOf(vm)}`;
    const [resize, purpose] = [pendingResizeOf(vmi), migrationPurposeOf(vmi)];
    const target = current && targetPodOf(snapshot, current);
    const newest = current ?? last;
    const reason = last?.status?.migrationState?.failureReason ?? vmi.status?.migrationState?.failureReason;
    const source = vmi.status?.nodeName;
    return {
      severity: 'warning',
      resource: vm,
      summary: `${name} ${purpose ? `must migrate ${purpose}, and cannot` : 'cannot migrate'}: ${why}.`,
      since,
      grace,
      evidence: [
        resize && `The guest runs at its old size. Waiting for the migration: ${resize}.`,
        last &&
          `${count(failures.length, 'migration has', 'migrations have')} failed, the last ${context.ago(phaseSince(last))} ago${reason ? `: ${reason}` : '.'}`,
        current && `Migration ${current.metadata.name} is ${current.status?.phase ?? 'Pending'}.`,
        ...(hindrance?.placement?.facts ?? []),
      ],
      logs: hindrance ? [] : [reason && source && logAbout(vmi, VIRT_HANDLER, source), logAbout(vmi, VIRT_CONTROLLER)],
      covers: present([vmi, current, ...failures]),
      causes: [findingsOn(target), fallenNodeLink(snapshot, source), fallenNodeLink(snapshot, target?.spec?.nodeName)],
      remedy: [
        newest && step(`Read the events of the last migration of ${name}.`, describe(newest)),
        ...(target && hindrance?.placement ? placeVm(snapshot, vm, target, hindrance.placement) : []),
        grace === undefined &&
          current &&
          disruptive(
            `Cancel migration ${pathOf(current)}. The guest stays on its node, and KubeVirt tries again if it must move.`,
            deleteObject(current),
            { onlyIf: 'the migration makes no progress and has not switched to post-copy' },
          ),
        resize && restartVm(vm, 'to resize it without a migration. It stays down if no node has room for the new size'),
        step(`Wait until ${name} no longer waits for a migration.`, untilResolved(15)),
      ],
    };
  },
});
