import { downPodsOf } from '../../facts/applications/operators.js';
import { livePodsOn } from '../../facts/nodes/drains.js';
import { isOn } from '../../facts/nodes/quorums.js';
import { VIRT_CONTROLLER, VIRT_HANDLER } from '../../facts/vms/controllers.js';
import {
  evictionStrategyOf,
  fateOf,
  hasSecondLauncher,
  instanceIn,
  liveLaunchersOf,
  quotaRefusing,
  runningOn,
} from '../../facts/vms/evictions.js';
import { failedMigrationsOf } from '../../facts/vms/migrations.js';
import { describe, get } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { restartVm } from '../../remedies/vms/virtctl.js';
import { conditionIf, describeCondition, isReady } from '../../resources/conditions.js';
import { ResourceQuota } from '../../resources/kinds/core.js';
import { KubeVirt, VirtualMachineInstance, VirtualMachineInstanceMigration } from '../../resources/kinds/kubevirt.js';
import type { Node } from '../../resources/kinds/node.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { labelOf, pathOf } from '../../resources/object.js';
import { isLauncher } from '../../resources/pods.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Context } from '../../verdicts/verdict.js';
import { rebootCheck } from '../reboot-check.js';
import type { Reason } from '../reboot-check.js';

const CLUSTER_NAME = 'cluster.x-k8s.io/cluster-name';

const blocker = (vm: VirtualMachineInstance, clause: string, rest: Pick<Reason, 'remedy' | 'evidence'>): Reason => ({
  resource: vm,
  severity: 'warning',
  summary: `VM ${pathOf(vm)} ${clause}.`,
  ...rest,
});

function pinned(vm: VirtualMachineInstance, node: Node, snapshot: Snapshot): Reason {
  const refusal = conditionIf(vm, 'LiveMigratable', 'False');
  const strategy = evictionStrategyOf(snapshot, vm);
  const why = refusal
    ? `cannot be live-migrated (${refusal.reason ?? 'no reason given'})`
    : `has the eviction strategy ${strategy}`;
  const outcome = fateOf(snapshot, vm) === 'is shut down' ? 'a drain shuts it down' : 'a drain never ends';
  return blocker(vm, `${why}, so ${outcome}`, {
    evidence: refusal ? [describeCondition(refusal), `Its eviction strategy is ${strategy}.`] : [],
    remedy: [
      restartVm(
        vm,
        `once node ${node.metadata.name} is cordoned, so that it starts elsewhere. If its disk or a device exists only there, it stays down until the node is back`,
      ),
    ],
  });
}

/** Cluster API drains the tenant's node inside the VM, and then has the VM start again. */
function handedOver(vm: VirtualMachineInstance, node: Node, snapshot: Snapshot): Reason {
  const cluster = labelOf(vm, CLUSTER_NAME);
  if (!cluster) {
    return blocker(vm, 'has the eviction strategy External, so a drain waits for another controller to move it', {
      remedy: [step(`Have whatever manages VM ${pathOf(vm)} move or stop it.`, describe(vm))],
    });
  }
  const hasOtherWorker = snapshot
    .withLabel(VirtualMachineInstance, vm.metadata.namespace, CLUSTER_NAME, cluster)
    .some((other) => isReady(other) && other.status?.nodeName !== node.metadata.name);
  if (hasOtherWorker)
    return {
      ...blocker(vm, `is drained and restarted by Cluster API, as a worker of ${cluster}`, { remedy: [] }),
      severity: 'info',
    };
  return blocker(vm, `is restarted by a drain, and cluster ${cluster} has no Ready worker on another node`, {
    remedy: [
      step(
        `Add a worker to cluster ${vm.metadata.namespace}/${cluster} while node ${node.metadata.name} is cordoned, or agree an outage of its pods.`,
      ),
    ],
  });
}

/** The pod of KubeVirt without which no migration from the node starts. */
function downControllerFor(node: Node, context: Context): Pod | undefined {
  const handlers = livePodsOn(context.snapshot, node).filter(
    (pod) => labelOf(pod, 'kubevirt.io') === VIRT_HANDLER.name,
  );
  return downPodsOf(VIRT_CONTROLLER, context)[0] ?? (handlers.some(isReady) ? undefined : handlers[0]);
}

function hindered(vm: VirtualMachineInstance, node: Node, context: Context): Reason | undefined {
  const { snapshot } = context;
  const down = downControllerFor(node, context);
  if (down) {
    return blocker(vm, `cannot migrate while pod ${pathOf(down)} is not Ready`, {
      remedy: [step(`Get KubeVirt's pod ${pathOf(down)} Ready first.`, describe(down))],
    });
  }
  const [, ...repeated] = failedMigrationsOf(snapshot, vm);
  const last = repeated.at(-1);
  if (last) {
    return blocker(vm, `has failed its last ${repeated.length + 1} migrations`, {
      evidence: [last.status?.migrationState?.failureReason],
      remedy: [
        step(`Find out why VM ${pathOf(vm)} fails to migrate, and migrate it once before the drain.`, describe(last)),
      ],
    });
  }
  const launcher = liveLaunchersOf(snapshot, vm).find((pod) => isOn(node, pod));
  const refusal = launcher && !hasSecondLauncher(snapshot, launcher) && quotaRefusing(snapshot, launcher);
  if (!refusal) return undefined;
  return blocker(
    vm,
    `cannot migrate: quota ${refusal.quota.metadata.name} has too little ${refusal.key} left for a second launcher`,
    {
      remedy: [
        step(
          `Raise the resourceQuotas of the tenant of ${vm.metadata.namespace} by the size of its largest VM, for the time of the drain.`,
          describe(refusal.quota),
        ),
      ],
    },
  );
}

function reasonFor(vm: VirtualMachineInstance, node: Node, context: Context): Reason | undefined {
  const { snapshot, notChecked } = context;
  const fate = fateOf(snapshot, vm);
  if (fate === 'unknown') notChecked(`VM ${pathOf(vm)} does not say yet whether it can migrate`);
  if (fate === 'is handed over') return handedOver(vm, node, snapshot);
  return fate === 'migrates' || fate === 'unknown' ? hindered(vm, node, context) : pinned(vm, node, snapshot);
}

const arrivalsOn = (node: Node, { snapshot, notChecked }: Context): Reason[] =>
  livePodsOn(snapshot, node)
    .filter(isLauncher)
    .flatMap((pod) => {
      const vm = instanceIn(snapshot, pod);
      // The VM is still starting, or the API server is, and denies having any.
      if (!vm?.status?.nodeName && snapshot.knowsAll(VirtualMachineInstance))
        notChecked(`launcher ${pathOf(pod)} belongs to no VM that is listed as running`);
      if (!vm?.status?.nodeName || vm.status.nodeName === node.metadata.name || !hasSecondLauncher(snapshot, pod))
        return [];
      return blocker(vm, `is migrating between nodes ${vm.status.nodeName} and ${node.metadata.name}`, {
        remedy: [step(`Wait until the migration of VM ${pathOf(vm)} has ended.`, get(vm)`-o wide`)],
      });
    });

export const rebootVmCannotMigrate = rebootCheck({
  id: 'reboot-vm-cannot-migrate',
  title: 'A VM cannot migrate off the node',
  explanation: {
    detects:
      "A VM on the node that is not LiveMigratable, has the eviction strategy None, has failed its last migrations, or whose tenant's quota has no room for a second launcher; and any while virt-controller or the node's virt-handler is down. Also a VM that is migrating onto the node, and a tenant cluster's last workers.",
    why: 'With the strategy LiveMigrate the drain never ends, and a reboot then powers the VM off. With LiveMigrateIfPossible or None the drain itself shuts it down.',
    lookAlikes:
      "A tenant cluster's worker that has Ready fellows on other nodes is a notice: Cluster API drains it first.",
    remedy: 'Remove what stops the migration, or agree a restart of the VM with its owner.',
    never: 'Do not drain with --disable-eviction: that pulls the plug on running guests.',
  },
  reads: [VirtualMachineInstance, VirtualMachineInstanceMigration, KubeVirt, ResourceQuota, Pod].map((kind) =>
    need(kind),
  ),
  together: (size, node, isExpected) =>
    isExpected
      ? `${size} workers of tenant clusters restart on another node`
      : `${size} VMs cannot migrate off node ${node}`,
  find: (node, context) => [
    ...runningOn(context.snapshot, node).map((vm) => reasonFor(vm, node, context)),
    ...arrivalsOn(node, context),
  ],
});
