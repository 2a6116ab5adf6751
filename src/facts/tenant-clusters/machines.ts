import { conditionOf } from '../../resources/conditions.js';
import { VirtualMachine, VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { Machine, MachineDeployment, MachineHealthCheck, MachineSet } from '../../resources/kinds/tenant-clusters.js';
import { Job, Pod } from '../../resources/kinds/workloads.js';
import { isDeleting, labelOf, pathOf } from '../../resources/object.js';
import type { Condition } from '../../resources/object.js';
import { ownedBy, ownerRefs } from '../../snapshot/relations.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { compareText, groupBy, unique } from '../../support/collections.js';

const GROUP = 'cluster.x-k8s.io/deployment-name';

type CapiObject = MachineDeployment | MachineSet | Machine | MachineHealthCheck;

/** Cluster API keeps two lists of conditions. The newer one says more. */
export const capiCondition = (object: CapiObject | undefined, type: string): Condition | undefined =>
  object?.status?.v1beta2?.conditions?.find((condition) => condition.type === type) ?? conditionOf(object, type);

export const machineSetsOf = (snapshot: Snapshot, group: MachineDeployment): MachineSet[] =>
  unique([
    ...snapshot.withLabel(MachineSet, group.metadata.namespace, GROUP, group.metadata.name),
    ...ownedBy(snapshot, group, MachineSet),
  ]);

/** The conditions in which a group or its MachineSets say that they are adding Machines. */
export const scalingOf = (snapshot: Snapshot, group: MachineDeployment): Condition[] =>
  [group, ...machineSetsOf(snapshot, group)]
    .flatMap((one) => capiCondition(one, 'ScalingUp') ?? [])
    .filter(({ status }) => status === 'True');

export const blockOf = (snapshot: Snapshot, group: MachineDeployment): Condition | undefined =>
  scalingOf(snapshot, group).find(({ message }) => message?.includes('is blocked'));

// A MachineSet is named <group>-<suffix>, which finds the group of a Machine whose set was not read.
const machinesByGroup = derived((snapshot) =>
  groupBy(snapshot.all(Machine), (machine) => {
    const set = ownerRefs(snapshot, machine).find(({ kind }) => kind === MachineSet.kind);
    const read = set && snapshot.find(set);
    const group =
      labelOf(machine, GROUP) ??
      (read ? (labelOf(read, GROUP) ?? ownerRefs(snapshot, read)[0]?.name) : set?.name.replace(/-[^-]*$/, ''));
    return group && `${machine.metadata.namespace}/${group}`;
  }),
);

/** Oldest first. */
export const machinesOf = (snapshot: Snapshot, group: MachineDeployment): Machine[] =>
  (machinesByGroup(snapshot).get(pathOf(group)) ?? [])
    .filter((machine) => !isDeleting(machine))
    .sort((a, b) => compareText(a.metadata.creationTimestamp ?? '', b.metadata.creationTimestamp ?? ''));

const watchedName = ({ metadata, spec }: MachineHealthCheck) => spec?.selector?.matchLabels?.[GROUP] ?? metadata.name;

export const groupWatchedBy = (snapshot: Snapshot, check: MachineHealthCheck): MachineDeployment | undefined =>
  snapshot.get(MachineDeployment, check.metadata.namespace, watchedName(check));

const healthChecks = derived((snapshot) =>
  groupBy(snapshot.all(MachineHealthCheck), (check) => `${check.metadata.namespace}/${watchedName(check)}`),
);

export const healthCheckOf = (snapshot: Snapshot, { metadata }: MachineDeployment): MachineHealthCheck | undefined =>
  healthChecks(snapshot).get(`${metadata.namespace}/${metadata.name}`)?.[0];

/** The condition that says why a Machine's node is not ready. */
export const nodeTrouble = (machine: Machine): Condition | undefined =>
  ['NodeReady', 'NodeHealthy'].map((type) => capiCondition(machine, type)).find((one) => one && one.status !== 'True');

export const isWorking = (machine: Machine): boolean =>
  Boolean(machine.status?.nodeRef) && machine.status?.phase !== 'Failed' && !nodeTrouble(machine);

export const notWorkingSince = (machine: Machine): string | undefined =>
  machine.status?.nodeRef ? nodeTrouble(machine)?.lastTransitionTime : machine.metadata.creationTimestamp;

/** The provider names a VM after its KubevirtMachine. */
export function vmOf(snapshot: Snapshot, machine: Machine) {
  const { namespace } = machine.metadata;
  const name = machine.spec?.infrastructureRef?.name ?? machine.metadata.name;
  const vm = snapshot.get(VirtualMachine, namespace, name);
  const instanceRef = VirtualMachineInstance.ref(namespace, name);
  return {
    name,
    vm,
    node: snapshot.get(VirtualMachineInstance, namespace, name)?.status?.nodeName,
    launchers: ownedBy(snapshot, instanceRef, Pod),
    disks: (vm?.spec?.template?.spec?.volumes ?? []).flatMap(
      (volume) => volume.dataVolume?.name ?? volume.persistentVolumeClaim?.claimName ?? [],
    ),
  };
}

const LONGEST_JOB_PREFIX = 56;

const jobsByPrefix = derived((snapshot) =>
  groupBy(snapshot.all(Job), ({ metadata }) => `${metadata.namespace}/${metadata.name.replace(/-[^-]*$/, '')}`),
);

/** The newest Job that writes a group's TalosConfigTemplate. Its release is the cluster's, or the group's own. */
export function templateJobOf(snapshot: Snapshot, { metadata, spec }: MachineDeployment): Job | undefined {
  const cluster = spec?.clusterName ?? '';
  const group = metadata.name.slice(cluster.length + 1);
  return [cluster, metadata.name, metadata.name.replace(/^kubernetes-/, 'kubernetes-nodes-')]
    .map((release) => `${release}-talos-reconcile-${group}`.slice(0, LONGEST_JOB_PREFIX).replace(/-$/, ''))
    .flatMap((prefix) => jobsByPrefix(snapshot).get(`${metadata.namespace}/${prefix}`) ?? [])
    .sort((a, b) => compareText(b.metadata.creationTimestamp ?? '', a.metadata.creationTimestamp ?? ''))[0];
}
