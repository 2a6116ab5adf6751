import type { Run } from '../../facts/run.js';
import { describeLastBackup, LAST_BACKUP_NEEDS } from '../../facts/backups/last-backup.js';
import { explainLag } from '../../facts/vms/lag-causes.js';
import { disksOf, instanceOf, launchersOf, START_REVISIONS } from '../../facts/vms/machines.js';
import { migrationsOf, pendingResizeOf, phaseSince } from '../../facts/vms/migrations.js';
import { describeSize } from '../../facts/vms/size.js';
import { conditionOf, isReady } from '../../resources/conditions.js';
import { diskStateOf, storageOf } from '../../resources/disk-state.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import {
  CDI,
  DataVolume,
  KubeVirt,
  VirtualMachine,
  VirtualMachineInstance,
  VirtualMachineInstanceMigration,
} from '../../resources/kinds/kubevirt.js';
import { labelledApplication } from '../../resources/labels.js';
import { labelOf, pathOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { revisionOf } from '../../resources/release-state.js';
import { describeChange } from '../../resources/template-diff.js';
import { generationsOf, isLagging, runStrategyOf } from '../../resources/vm-state.js';
import { need } from '../../snapshot/needs.js';
import { releaseOf, releaseRefOf } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import type { FindingsAbout, View } from '../diagnose.js';
import type { Focus } from '../focus.js';
import { bySeverity } from '../report.js';
import type { Section } from '../report.js';
import { lookUp } from './lookup.js';
import { fieldsSection, historySection, releaseStateText, waitSettings } from './release-sections.js';

const ANSWERS_FOR: Focus = {
  areas: ['vms', 'releases'],
  checks: ['node-not-ready', 'volume-pending', 'volume-attach-failed', 'pod-network-failed'],
};

/** Everything whose findings concern a VM. */
function partsOf(snapshot: Snapshot, vm: VirtualMachine): KubeObject[] {
  const disks = disksOf(snapshot, vm).flatMap(({ disk, claim }) => [disk, claim, disk && releaseOf(snapshot, disk)]);
  return present([vm, instanceOf(snapshot, vm), releaseOf(snapshot, vm), ...launchersOf(snapshot, vm), ...disks]);
}

function stateSection(vm: VirtualMachine, run: Run): Section {
  const { snapshot } = run;
  const vmi = instanceOf(snapshot, vm);
  const { meanings, restart } = explainLag(snapshot, vm);
  const application = labelledApplication(releaseOf(snapshot, vm));
  const since = conditionOf(vm, 'Ready')?.lastTransitionTime;
  const cluster = labelOf(vm, 'cluster.x-k8s.io/cluster-name');
  const resize = vmi && pendingResizeOf(vmi);
  const lag = isLagging(vm) ? `lagging${meanings.length > 0 ? `: ${listOf(meanings)}` : ''}` : 'in sync';
  return fieldsSection(`VM ${pathOf(vm)}`, {
    Application: application ? `${application.kind}/${application.name}` : cluster && `worker of cluster ${cluster}`,
    State: `${vm.status?.printableStatus ?? 'Unknown'}, ${isReady(vm) ? 'Ready' : 'not Ready'}${since ? ` for ${run.ago(since)}` : ''} (runStrategy ${runStrategyOf(vm)})`,
    Node: vmi?.status?.nodeName,
    Address: present((vmi?.status?.interfaces ?? []).map(({ ipAddress }) => ipAddress)).join(', '),
    Size: describeSize(vm, vmi),
    Resize: resize && `waiting for a migration: ${resize}`,
    Generation: vm.status?.observedGeneration === undefined ? 'never started' : `observed ${generationsOf(vm)}, ${lag}`,
    Restart: vmi && (restart ? 'needed to apply a pending change' : 'not needed'),
    Backup: application && describeLastBackup({ ...application, namespace: vm.metadata.namespace }, run),
  });
}

function templateSection(vm: VirtualMachine, { snapshot }: Run): Section[] {
  const { diff } = explainLag(snapshot, vm);
  if (!diff) return [];
  const caveat = diff.partial ? ['The start revision was not read, so only labels and annotations were compared.'] : [];
  const lines = diff.changes.length > 0 ? diff.changes.map(describeChange) : ['None.'];
  return [{ type: 'lines', title: 'Template changes since the VM started', lines: [...lines, ...caveat] }];
}

function diskSection(vm: VirtualMachine, { snapshot }: Run): Section[] {
  const rows = disksOf(snapshot, vm).map(({ name, disk, claim }) => {
    const storage = disk && storageOf(disk);
    const absent = snapshot.isMissing(PersistentVolumeClaim, vm.metadata.namespace, name) ? 'missing' : 'not read';
    const progress =
      disk && diskStateOf(disk) === 'in flight' && disk.status?.progress !== 'N/A' && disk.status?.progress;
    const size = claim?.status?.capacity?.storage ?? storage?.resources?.requests?.storage ?? '-';
    const state = present([disk?.status?.phase ?? claim?.status?.phase ?? absent, progress]).join(' ');
    return [name, state, String(size), claim?.spec?.storageClassName ?? storage?.storageClassName ?? '-'];
  });
  return rows.length > 0 ? [{ type: 'table', title: 'Disks', headings: ['Disk', 'State', 'Size', 'Class'], rows }] : [];
}

const MOST_MIGRATIONS = 5;

function migrationSection(vm: VirtualMachine, { snapshot, ago }: Run): Section[] {
  const vmi = instanceOf(snapshot, vm);
  const newest = (vmi ? migrationsOf(snapshot, vmi) : []).slice(-MOST_MIGRATIONS).reverse();
  const rows = newest.map((migration) => [
    migration.metadata.name,
    migration.status?.phase ?? 'Pending',
    ago(phaseSince(migration)),
    migration.status?.migrationState?.targetNode ?? '-',
  ]);
  return rows.length > 0
    ? [{ type: 'table', title: 'Migrations', headings: ['Migration', 'Phase', 'For', 'To'], rows }]
    : [];
}

function releaseSections(vm: VirtualMachine, run: Run): Section[] {
  const ref = releaseRefOf(vm);
  const release = releaseOf(run.snapshot, vm);
  if (!release)
    return ref
      ? [
          fieldsSection(`Release ${ref.name}`, {
            State: run.snapshot.isMissing(HelmRelease, ref.namespace, ref.name) ? 'missing' : 'not read',
          }),
        ]
      : [];
  const fields = {
    State: releaseStateText(release, run),
    Revision: String(revisionOf(release) ?? 'none'),
    ...waitSettings(release),
  };
  return [fieldsSection(`Release ${release.metadata.name}`, fields), ...historySection(release, run)];
}

function allVms(vms: readonly VirtualMachine[], { snapshot, namespace }: Run, about: FindingsAbout): Section[] {
  if (vms.length === 0) {
    const { state } = snapshot.coverage(VirtualMachine, { namespace });
    const why = {
      absent: 'KubeVirt is not installed.',
      complete: 'There are none.',
      partial: 'None was read.',
      unreadable: 'They could not be read.',
    };
    return [{ type: 'lines', title: 'VMs', lines: [why[state]] }];
  }
  const rows = vms
    .map((vm) => {
      const [worst] = partsOf(snapshot, vm).flatMap(about).sort(bySeverity);
      return { vm, severity: worst?.severity ?? 'info', verdict: worst?.severity ?? '-' };
    })
    .sort(bySeverity)
    .map(({ vm, verdict }) => [
      vm.metadata.namespace ?? '',
      vm.metadata.name,
      vm.status?.printableStatus ?? '?',
      verdict,
      generationsOf(vm),
    ]);
  return [
    {
      type: 'table',
      title: `VMs (${vms.length})`,
      headings: ['Namespace', 'VM', 'State', 'Findings', 'Generation'],
      rows,
    },
  ];
}

export const vmView = (name: string | undefined): View => ({
  needs: [
    START_REVISIONS,
    need(KubeVirt),
    need(CDI),
    need(VirtualMachineInstanceMigration),
    ...LAST_BACKUP_NEEDS,
    ...[VirtualMachine, VirtualMachineInstance, DataVolume, PersistentVolumeClaim, HelmRelease].map((kind) =>
      need(kind),
    ),
  ],
  open(run) {
    const { snapshot } = run;
    const vms = run.namespace ? snapshot.inNamespace(VirtualMachine, run.namespace) : snapshot.all(VirtualMachine);
    if (name === undefined) {
      const disks = snapshot.all(DataVolume).flatMap((disk) => present([disk, releaseOf(snapshot, disk)]));
      const objects = [
        ...vms.flatMap((vm) => partsOf(snapshot, vm)),
        ...disks,
        ...snapshot.all(KubeVirt),
        ...snapshot.all(CDI),
      ];
      return { focus: { ...ANSWERS_FOR, objects }, sections: (_, about) => allVms(vms, run, about) };
    }
    const namesOf = (vm: VirtualMachine) =>
      present([
        vm.metadata.name,
        labelledApplication(releaseOf(snapshot, vm))?.name ?? /^vm-instance-(.+)/.exec(vm.metadata.name)?.[1],
      ]);
    const vm = lookUp(name, { noun: 'VM', kind: VirtualMachine, candidates: vms, namesOf }, run);
    return {
      focus: { ...ANSWERS_FOR, objects: partsOf(snapshot, vm) },
      sections: () => [
        stateSection(vm, run),
        ...templateSection(vm, run),
        ...migrationSection(vm, run),
        ...diskSection(vm, run),
        ...releaseSections(vm, run),
      ],
    };
  },
});
