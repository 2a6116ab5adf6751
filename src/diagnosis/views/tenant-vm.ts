import { isPausedLauncher, partsOf, runStrategyOf, tenantApplications } from '../../facts/applications/tenant-sight.js';
import type { Run } from '../../facts/run.js';
import { VirtualMachine } from '../../resources/kinds/kubevirt.js';
import { pathOf } from '../../resources/object.js';
import { isFinished, podState } from '../../resources/pods.js';
import { APPS_VERSION } from '../../resources/tenant-applications.js';
import type { TenantApplication } from '../../resources/tenant-applications.js';
import { present } from '../../support/collections.js';
import type { FindingsAbout } from '../diagnose.js';
import type { Focus } from '../focus.js';
import type { Section } from '../report.js';
import { fieldsSection } from './release-sections.js';
import { findTenantApplication, limitsOfList, objectsOf, releaseText, standingOf } from './tenant-app.js';
import type { Page } from './tenant-app.js';

const ANSWERS_FOR: Focus = { areas: ['vms', 'releases'], checks: ['app-not-ready', 'pod-network-failed'] };

const launcherOf = (vm: TenantApplication, { snapshot }: Run) =>
  partsOf(snapshot, vm).pods.find((pod) => !isFinished(pod));

/** Only a tenant's administrator may read the VirtualMachine. The others see its pod. */
function stateOf(vm: TenantApplication, run: Run): string {
  const said = partsOf(run.snapshot, vm).machines[0]?.status?.printableStatus;
  const pod = launcherOf(vm, run);
  if (said) return said;
  if (!pod) return runStrategyOf(vm) === 'Halted' ? 'Stopped' : 'no pod';
  return isPausedLauncher(pod) ? 'Paused' : `pod ${podState(pod).split(':')[0]}`;
}

const disksOf = ({ spec, metadata: { namespace } }: TenantApplication, { snapshot }: Run) =>
  (spec?.disks ?? []).map(({ name = '' }) => {
    const disk: TenantApplication | undefined = snapshot.find({
      apiVersion: APPS_VERSION,
      kind: 'VMDisk',
      namespace,
      name,
    });
    return { name, disk };
  });

function pageOf(vm: TenantApplication, run: Run): Section[] {
  const { instanceType, resources: { cpu, memory } = {} } = vm.spec ?? {};
  const rows = disksOf(vm, run).map(({ name, disk }) => [
    name,
    disk ? releaseText(disk) : 'not found',
    String(disk?.spec?.storage ?? '-'),
    disk?.spec?.storageClass ?? '-',
  ]);
  return present<Section>([
    fieldsSection(`VM ${pathOf(vm)}`, {
      Application: `${vm.kind}/${vm.metadata.name}`,
      State: stateOf(vm, run),
      Address: launcherOf(vm, run)?.status?.podIP,
      'Size asked for': present([instanceType, cpu && `${cpu} CPU`, memory]).join(', '),
      Release: releaseText(vm),
    }),
    rows.length > 0 && { type: 'table', title: 'Disks', headings: ['Disk', 'Release', 'Size', 'Class'], rows },
  ]);
}

function listOfAll(
  vms: readonly TenantApplication[],
  others: readonly VirtualMachine[],
  run: Run,
  about: FindingsAbout,
) {
  const own = vms
    .map((vm) => ({ vm, ...standingOf(vm, run, about) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ vm, verdict }) => [vm.metadata.name, stateOf(vm, run), verdict, releaseText(vm)]);
  const rest = others.map((vm) => [
    vm.metadata.name,
    vm.status?.printableStatus ?? '?',
    about(vm)[0]?.severity ?? '-',
    '-',
  ]);
  const rows = [...own, ...rest];
  return present<Section>([
    rows.length > 0 && {
      type: 'table',
      title: `VMs (${rows.length})`,
      headings: ['VM', 'State', 'Verdict', 'Release'],
      rows,
    },
    ...limitsOfList('VMs', rows.length, run),
  ]);
}

/** The page of `cozy doctor vm` for a tenant. Undefined for a VM that is no application, such as a cluster's worker. */
export const tenantVmPage =
  (name: string | undefined) =>
  (run: Run): Page | undefined => {
    const applications = tenantApplications(run.snapshot);
    const ofKind = (wanted: string) => applications.filter(({ kind }) => kind === wanted);
    const vms = ofKind('VMInstance');
    const theirs = new Set(vms.flatMap((vm) => partsOf(run.snapshot, vm).machines));
    const others = run.snapshot.inNamespace(VirtualMachine, run.namespace).filter((vm) => !theirs.has(vm));
    const focusOn = (shown: readonly TenantApplication[], more: readonly VirtualMachine[] = []) => ({
      ...ANSWERS_FOR,
      objects: [...shown.flatMap((one) => objectsOf(one, run)), ...more],
    });
    if (name === undefined)
      return {
        focus: focusOn([...vms, ...ofKind('VMDisk')], others),
        sections: (_, about) => listOfAll(vms, others, run, about),
      };
    if (others.some((vm) => vm.metadata.name === name || pathOf(vm) === name)) return undefined;
    const vm = findTenantApplication(name, 'VM', vms, run);
    return {
      focus: focusOn([vm, ...present(disksOf(vm, run).map(({ disk }) => disk))]),
      sections: () => pageOf(vm, run),
    };
  };
