import { KubeVirt, VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { PostgresCluster } from '../../resources/kinds/postgres.js';
import { DaemonSet } from '../../resources/kinds/workloads.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { labelledApplication } from '../../resources/labels.js';
import { pathOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { isAtLeast } from '../../resources/version.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { conditionIf } from '../../resources/conditions.js';
import { present } from '../../support/collections.js';
import { fateOf } from '../vms/evictions.js';
import { crosses } from './path.js';
import type { Steps, UpgradePath } from './path.js';
import { releasesOfKind } from './subjects.js';

// From 1.5 on, the tags of these images are Cozystack's version, so that every release changes them.
const AGENTS = [
  { namespace: 'cozy-cilium', name: "Cilium's agents" },
  { namespace: 'cozy-linstor', name: "LINSTOR's satellites and CSI drivers" },
  { namespace: 'cozy-metallb', name: "MetalLB's speakers" },
];

export const RESTART_NEEDS = [VirtualMachineInstance, KubeVirt, PostgresCluster, HelmRelease, DaemonSet].map((kind) =>
  need(kind),
);

interface Row {
  readonly steps: Steps;
  /** A plural noun, and what happens to each. */
  readonly what: string;
  readonly effect: string;
  names(snapshot: Snapshot): readonly string[];
}

const applications = (kind: string) => (snapshot: Snapshot) =>
  releasesOfKind(snapshot, kind).map(
    (release) => `${release.metadata.namespace}/${labelledApplication(release)?.name ?? release.metadata.name}`,
  );

const where =
  <T extends KubeObject>(all: (snapshot: Snapshot) => readonly T[], holds: (one: T, snapshot: Snapshot) => unknown) =>
  (snapshot: Snapshot) =>
    all(snapshot)
      .filter((one) => holds(one, snapshot))
      .map(pathOf);

const runningVms = (snapshot: Snapshot) =>
  snapshot.all(VirtualMachineInstance).filter(({ status }) => status?.phase === 'Running');
const isPinned = (vm: VirtualMachineInstance) => conditionIf(vm, 'LiveMigratable', 'False');
const postgres = (snapshot: Snapshot) => snapshot.all(PostgresCluster);
const isAlone = ({ spec }: PostgresCluster) => (spec?.instances ?? 1) === 1;

/** The releases that bring a new KubeVirt, which then migrates or evicts every VM to renew its launcher. */
const NEW_KUBEVIRT: Steps = ['1.5.4'];
/** Those that bring a new CloudNativePG, which then replaces every instance's pod. */
const NEW_POSTGRES: Steps = ['1.6.0', '1.6.1', '1.7.0'];

const ROWS: readonly Row[] = [
  {
    steps: NEW_KUBEVIRT,
    what: 'VMs that cannot migrate',
    effect: 'are restarted',
    names: where(runningVms, (vm, snapshot) => isPinned(vm) && fateOf(snapshot, vm) !== 'holds the drain'),
  },
  {
    steps: NEW_POSTGRES,
    what: 'Postgres databases with one instance',
    effect: 'are briefly down',
    names: where(postgres, isAlone),
  },
  {
    steps: ['1.6.0', '1.7.0'],
    what: 'Kubernetes clusters',
    effect: 'have every worker replaced',
    names: applications('Kubernetes'),
  },
  {
    steps: NEW_POSTGRES,
    what: 'Postgres databases with replicas',
    effect: 'restart one instance at a time, and clients must reconnect',
    names: where(postgres, (cluster) => !isAlone(cluster)),
  },
  {
    steps: ['1.5.4'],
    what: 'Postgres databases with backups',
    effect: 'restart once',
    names: where(postgres, ({ spec }) => spec?.backup?.barmanObjectStore),
  },
  {
    steps: ['1.7.0'],
    what: 'Kafka clusters',
    effect: 'restart one broker at a time, and move to KRaft',
    names: applications('Kafka'),
  },
  {
    steps: ['1.7.0'],
    what: 'Redis databases',
    effect: 'restart, and clients must reconnect',
    names: applications('Redis'),
  },
  { steps: NEW_KUBEVIRT, what: 'VMs', effect: 'are live-migrated', names: where(runningVms, (vm) => !isPinned(vm)) },
];

export interface Restart extends Pick<Row, 'what' | 'effect'> {
  readonly names: readonly string[];
}

/** What the releases on a path restart, the most disruptive first. */
export const restartsOn = (path: UpgradePath, snapshot: Snapshot): Restart[] =>
  ROWS.filter(({ steps }) => crosses(path, steps))
    .map((row) => ({ what: row.what, effect: row.effect, names: row.names(snapshot) }))
    .filter(({ names }) => names.length > 0);

export const agentsRestartedOn = ({ to }: UpgradePath, snapshot: Snapshot): string[] =>
  present(
    AGENTS.map(
      ({ namespace, name }) => isAtLeast(to, '1.5.0') && snapshot.inNamespace(DaemonSet, namespace).length > 0 && name,
    ),
  );
