import { conditionIf } from '../../resources/conditions.js';
import type { VirtualMachine } from '../../resources/kinds/kubevirt.js';
import type { Change } from '../../resources/template-diff.js';
import { restOf, runStrategyOf } from '../../resources/vm-state.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present, unique } from '../../support/collections.js';
import { changesSinceStart, instanceOf } from './machines.js';

export const IP_PIN = 'ovn.kubernetes.io/ip_address';
export const MAC_PIN = 'ovn.kubernetes.io/mac_address';
export const CHART_LABEL = 'helm.sh/chart';

const MEANINGS = {
  'address pin': 'the chart pinned its address after the first boot',
  'chart label': 'a new chart changed the label helm.sh/chart',
  'KubeVirt annotation': 'KubeVirt wrote an annotation into the template',
  'metadata change': "the template's labels or annotations changed",
  'live update': 'its spec changed, and KubeVirt asks for no restart',
  'pending change': 'a change to its spec waits for a restart',
  stopped: 'it is stopped on purpose',
  paused: 'a user paused it',
  'controller behind': 'virt-controller has not seen its latest generation',
};
export type LagCause = keyof typeof MEANINGS;

function causeOf({ path: [root, , key] }: Change, needsRestart: boolean): LagCause {
  if (root !== 'metadata') return needsRestart ? 'pending change' : 'live update';
  if (key === IP_PIN || key === MAC_PIN) return 'address pin';
  if (key === CHART_LABEL) return 'chart label';
  return key === 'kubevirt.io/pci-topology-version' ? 'KubeVirt annotation' : 'metadata change';
}

/** Why kstatus does not read a healthy VM as Current. Several causes can apply. */
export function explainLag(snapshot: Snapshot, vm: VirtualMachine) {
  const vmi = instanceOf(snapshot, vm);
  const rest = restOf(vm, vmi);
  const diff = changesSinceStart(snapshot, vm);
  const restart = rest === 'stopped' ? undefined : conditionIf(vm, 'RestartRequired', 'True');
  const isBehind = vmi !== undefined && (vm.status?.desiredGeneration ?? Infinity) < (vm.metadata.generation ?? 0);
  const causes = unique(
    present<LagCause>([
      rest,
      restart && 'pending change',
      ...(diff?.changes ?? []).map((change) => causeOf(change, restart !== undefined)),
      isBehind && 'controller behind',
    ]),
  );
  const meanings = causes.map((cause) =>
    cause === 'stopped' ? `${MEANINGS.stopped} (runStrategy ${runStrategyOf(vm)})` : MEANINGS[cause],
  );
  return { causes, meanings, diff, restart, rest };
}
