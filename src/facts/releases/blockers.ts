import { isTrue } from '../../resources/conditions.js';
import { diskStateOf } from '../../resources/disk-state.js';
import { inventoryOf, isRemote } from '../../resources/inventory.js';
import { OPERATOR_KINDS } from '../../resources/kinds/applications.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Service } from '../../resources/kinds/network.js';
import { Package, PackageSource } from '../../resources/kinds/cozystack.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { DataVolume, VirtualMachine, VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { SERVICE_KINDS } from '../../resources/kinds/services.js';
import { DaemonSet, Deployment, Job, Pod, ReplicaSet, StatefulSet } from '../../resources/kinds/workloads.js';
import { kstatus } from '../../resources/kstatus.js';
import type { Kstatus } from '../../resources/kstatus.js';
import { groupOf, kindIdOf, refOf } from '../../resources/object.js';
import type { KubeObject, ObjectRef } from '../../resources/object.js';
import { isFinished, podState } from '../../resources/pods.js';
import { restOf } from '../../resources/vm-state.js';
import type { WaitEntry, WaitError } from '../../resources/wait-error.js';
import { need } from '../../snapshot/needs.js';
import { labelledFor, withDescendants } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy, present, unique } from '../../support/collections.js';
import type { Run } from '../run.js';
import { instanceOf } from '../vms/machines.js';
import { failureIn } from './failure.js';

const BUILT_IN = [Deployment, StatefulSet, DaemonSet, ReplicaSet, Job, Pod, PersistentVolumeClaim, Service];

/** What releases wait on. */
export const BLOCKER_NEEDS = [
  ...BUILT_IN,
  ...OPERATOR_KINDS,
  ...SERVICE_KINDS,
  VirtualMachine,
  VirtualMachineInstance,
  DataVolume,
  Package,
  PackageSource,
].map((kind) => need(kind));

export interface Blocker extends WaitEntry {
  /** Undefined when its API group cannot be told, or it lives in a tenant's own cluster. */
  readonly ref?: ObjectRef;
  readonly object?: KubeObject;
  /** Its kstatus now. */
  readonly verdict?: Kstatus;
  /** Why no timeout can ever be long enough. */
  readonly hopeless?: string;
}

/** The poller differs from plain kstatus on Jobs, hook pods, paused Deployments and the pods of a set. */
function controllerVerdict(object: KubeObject, release: HelmRelease, hook: boolean, { snapshot, now }: Run): Kstatus {
  const verdict = kstatus(object, now);
  const hasFailedPod =
    (StatefulSet.is(object) || ReplicaSet.is(object)) &&
    verdict.status === 'InProgress' &&
    unreadyPodsOf(snapshot, object).some((pod) => kstatus(pod, now).status === 'Failed');
  if (hasFailedPod) return { ...verdict, status: 'Failed' };
  const awaitsJobs = hook || !release.spec?.upgrade?.disableWaitForJobs;
  if (Deployment.is(object) && object.spec?.paused)
    return { status: 'Current', rule: 'kind', detail: 'paused, so not waited for' };
  if (
    Job.is(object) &&
    awaitsJobs &&
    verdict.status === 'Current' &&
    !isTrue(object, 'Complete') &&
    !isTrue(object, 'Suspended')
  ) {
    return {
      status: 'InProgress',
      rule: 'kind',
      detail: `not Complete; ${object.status?.failed ?? 0} of its pods failed`,
    };
  }
  if (Pod.is(object) && hook && object.status?.phase !== 'Succeeded') {
    return { status: isFinished(object) ? 'Failed' : 'InProgress', rule: 'kind', detail: 'a hook pod must succeed' };
  }
  return verdict;
}

function whyHopeless(object: KubeObject, { status, rule }: Kstatus, snapshot: Snapshot): string | undefined {
  if (status === 'Failed') return 'a Failed object ends the wait';
  if (status === 'Current') return undefined;
  if (VirtualMachine.is(object)) {
    const rest = restOf(object, instanceOf(snapshot, object));
    if (rest) return `a ${rest} VM is never Ready`;
    const isSettled = rule === 'generation' && object.status?.desiredGeneration === object.metadata.generation;
    return isSettled
      ? 'KubeVirt holds observedGeneration while the template differs from the one the VM started with'
      : undefined;
  }
  const disk = DataVolume.is(object) ? diskStateOf(object) : undefined;
  if (disk === 'settled') return 'the disk stays empty until a VM uses it';
  return disk === 'upload' ? 'the disk waits for a person to upload it' : undefined;
}

function locate(
  entry: WaitEntry,
  release: HelmRelease,
  inventory: Map<string, ObjectRef[]>,
  snapshot: Snapshot,
): ObjectRef | undefined {
  // A wait error omits the API group. The inventory has it, except for hooks.
  const listed = inventory.get(`${entry.kind}/${entry.namespace}/${entry.name}`);
  const namespace = entry.namespace ?? release.spec?.targetNamespace ?? release.metadata.namespace;
  const candidates =
    listed ??
    [...snapshot.kinds.values()]
      .filter(({ kind }) => kind === entry.kind)
      .map((kind) => kind.ref(namespace, entry.name));
  return candidates.find((ref) => snapshot.find(ref)) ?? (candidates.length === 1 ? candidates[0] : undefined);
}

/** Helm's own wait names nothing, so look at the built-in objects that the release rendered. */
function legacyEntries(release: HelmRelease, run: Run): WaitEntry[] {
  const { snapshot } = run;
  const rendered = unique([
    ...inventoryOf(release).flatMap((ref) => snapshot.find(ref) ?? []),
    ...labelledFor(snapshot, release),
  ]);
  const lacksAddress = (object: KubeObject) =>
    Service.is(object) && object.spec?.type === 'LoadBalancer' && !object.status?.loadBalancer?.ingress?.length;
  return rendered
    .filter((object) => BUILT_IN.some((kind) => kind.is(object)) && !object.metadata.ownerReferences?.length)
    .filter((object) => lacksAddress(object) || controllerVerdict(object, release, false, run).status !== 'Current')
    .map((object) => ({ ...refOf(object), status: 'InProgress' }));
}

/** The poller's list was lost, so judge what it waited for. A rollback leaves a VM in sync, yet it is the suspect. */
function unnamedEntries(release: HelmRelease, { hook }: WaitError, run: Run): WaitEntry[] {
  const { snapshot } = run;
  const rendered = inventoryOf(release);
  const hooks = () =>
    labelledFor(snapshot, release).filter((object) => Job.is(object) && !object.metadata.ownerReferences?.length);
  const awaited = hook ? hooks() : rendered.flatMap((ref) => snapshot.find(ref) ?? []);
  const unready = awaited.filter((object) => controllerVerdict(object, release, hook, run).status !== 'Current');
  const suspects =
    hook || unready.length > 0 ? unready.map(refOf) : rendered.filter(({ kind }) => kind === VirtualMachine.kind);
  return suspects.map(({ kind, namespace, name }) => ({ kind, namespace, name, status: 'InProgress' }));
}

function entriesOf(release: HelmRelease, wait: WaitError, run: Run): readonly WaitEntry[] {
  if (wait.entries.length > 0) return wait.entries;
  return wait.ended === 'unnamed' || wait.hook ? unnamedEntries(release, wait, run) : legacyEntries(release, run);
}

function findBlockers(release: HelmRelease, run: Run): readonly Blocker[] {
  const wait = failureIn(release, run)?.wait;
  if (!wait || isRemote(release)) return wait?.entries ?? [];
  const { snapshot } = run;
  const inventory = groupBy(inventoryOf(release), ({ kind, namespace, name }) => `${kind}/${namespace}/${name}`);
  return entriesOf(release, wait, run).map((entry) => {
    const ref = locate(entry, release, inventory, snapshot);
    const object = ref && snapshot.find(ref);
    if (!object) return { ...entry, ref };
    const verdict = controllerVerdict(object, release, wait.hook, run);
    return { ...entry, ref, object, verdict, hopeless: whyHopeless(object, verdict, snapshot) };
  });
}

/** What the last wait failed on, and how kstatus judges each object now. */
export const blockersOf = (release: HelmRelease, run: Run): readonly Blocker[] => run.once(findBlockers, release);

export const blockerName = ({ kind, namespace, name }: WaitEntry): string =>
  `${kind} ${namespace ? `${namespace}/` : ''}${name}`;

/** The pods behind a blocker that are not Ready. */
export function unreadyPodsOf(snapshot: Snapshot, object: KubeObject): Pod[] {
  const selector =
    Deployment.is(object) || StatefulSet.is(object) || DaemonSet.is(object) ? object.spec?.selector : undefined;
  const selected = selector?.matchLabels ? snapshot.select(Pod, object.metadata.namespace, selector) : [];
  return unique([...withDescendants(snapshot, object).filter((child) => Pod.is(child)), ...selected]).filter(
    (pod) => !isTrue(pod, 'Ready') && pod.status?.phase !== 'Succeeded',
  );
}

export function describeBlocker(blocker: Blocker, release: HelmRelease, snapshot: Snapshot): string {
  const { ref, object, verdict, hopeless, status } = blocker;
  const then = `${blockerName(blocker)} was ${status}`;
  if (isRemote(release)) return `${then}. It lives in the tenant's own cluster, which was not read.`;
  if (!object || !verdict) {
    const kind = ref && snapshot.kinds.get(kindIdOf(ref));
    return kind && snapshot.isMissing(kind, ref.namespace, ref.name)
      ? `${then}, and does not exist now.`
      : `${then}; it was not read.`;
  }
  const hasExpression = release.spec?.healthCheckExprs?.some(
    (one) => one.kind === object.kind && groupOf(one.apiVersion ?? '') === groupOf(object.apiVersion),
  );
  if (hasExpression && verdict.rule !== 'generation')
    return `${then} by the release's own healthCheckExprs. Plain kstatus says ${verdict.status}: ${verdict.detail}.`;
  if (verdict.status === 'Current') return `${then}; kstatus reads it Current now (${verdict.detail}).`;
  const [pod] = unreadyPodsOf(snapshot, object);
  return present([
    `${blockerName(blocker)} is ${verdict.status}: ${verdict.detail.replace(/\.$/, '')}.`,
    pod && pod !== object && `Pod ${pod.metadata.name}: ${podState(pod).replace(/\.$/, '')}.`,
    hopeless ? `Waiting cannot help: ${hopeless}.` : 'Waiting helps only if it is making progress.',
  ]).join(' ');
}
