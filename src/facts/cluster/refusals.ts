import { conditionOf, isReady, isTrue } from '../../resources/conditions.js';
import { Event } from '../../resources/kinds/core.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import {
  DataVolume,
  VirtualMachine,
  VirtualMachineInstance,
  VirtualMachineInstanceMigration,
} from '../../resources/kinds/kubevirt.js';
import { PostgresCluster } from '../../resources/kinds/postgres.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { DaemonSet, Pod, ReplicaSet, StatefulSet } from '../../resources/kinds/workloads.js';
import { isDeleting, keyOf, kindIdOf, nameOf, refOf } from '../../resources/object.js';
import type { Condition, KubeObject, ObjectRef } from '../../resources/object.js';
import { isFinished } from '../../resources/pods.js';
import { lastSeen, WARNING_EVENTS } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { getOrAdd, groupBy, present, unique, uniqueBy } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { earliest, latest, parseTime } from '../../support/time.js';
import { listOf } from '../../support/words.js';
import { lacksPods } from '../pods/missing-pods.js';
import { CONTROLLER_NEEDS, workloadOf } from '../pods/workloads.js';
import { isOver, unfinishedMigrationsOf } from '../vms/migrations.js';

/** Where refusals are most often written. Those on any other kind in the snapshot count too. */
export const REFUSAL_NEEDS = [
  WARNING_EVENTS,
  ...CONTROLLER_NEEDS,
  ...[
    Pod,
    PersistentVolumeClaim,
    HelmRelease,
    VirtualMachine,
    VirtualMachineInstance,
    VirtualMachineInstanceMigration,
    DataVolume,
    PostgresCluster,
  ].map((kind) => need(kind)),
];

/** A message, on an object that has not recovered, in which the API server blames a webhook or a quota. */
export interface Refusal {
  readonly about: ObjectRef;
  readonly object?: KubeObject;
  /** From the words that name the webhook or the quota. */
  readonly message: string;
  readonly seenAt?: string;
  /** When it was first recorded. */
  readonly since?: string;
  /** Its controller keeps retrying and would have cleared it, so it holds however old it is. */
  readonly isStanding?: boolean;
}

const WEBHOOK = /failed calling webhook \\*"([^"\\]+)/;
const QUOTA = /exceeded quota: ([\w.-]+)/;
const isRefusal = (message: string | undefined): message is string =>
  message !== undefined && (WEBHOOK.test(message) || QUOTA.test(message));

/** The refusal of a migration's target pod is recorded on the running instance too. */
export function isMigrating(object: KubeObject | undefined, snapshot: Snapshot): boolean {
  if (VirtualMachineInstanceMigration.is(object)) return !isOver(object);
  return (
    VirtualMachineInstance.is(object) &&
    (Boolean(object.status?.evacuationNodeName) || unfinishedMigrationsOf(snapshot, object).length > 0)
  );
}

/** Undefined when the object has no state that would tell. */
function isStillFailing(object: KubeObject, snapshot: Snapshot): boolean | undefined {
  if (isDeleting(object)) return true;
  if (Pod.is(object)) return !isReady(object) && !isFinished(object);
  if (PersistentVolumeClaim.is(object)) return object.status?.phase !== 'Bound';
  if (PostgresCluster.is(object)) return object.status?.phase !== 'Cluster in healthy state';
  if (isMigrating(object, snapshot)) return true;
  if (VirtualMachineInstanceMigration.is(object)) return false;
  const verdict = conditionOf(object, 'Ready') ?? conditionOf(object, 'Available');
  return lacksPods(object) ?? (verdict && verdict.status !== 'True');
}

interface WordyStatus {
  readonly phaseReason?: unknown;
  readonly message?: unknown;
  readonly v1beta2?: { readonly conditions?: unknown };
}

function inStatus(object: KubeObject): Refusal[] {
  const { phaseReason, message, v1beta2 } = (object.status ?? {}) as WordyStatus;
  const newer = Array.isArray(v1beta2?.conditions) ? (v1beta2.conditions as (Condition | null)[]) : [];
  const undated = [phaseReason, message].map((text) => ({ message: text }) as Condition);
  return present([...(object.status?.conditions ?? []), ...newer, ...undated]).flatMap((condition) => {
    if (typeof condition.message !== 'string' || !isRefusal(condition.message)) return [];
    // A release's failure keeps its date through retries, and an x509 error states when it was made.
    const reconciling = HelmRelease.is(object) ? conditionOf(object, 'Reconciling') : undefined;
    // An attempt that is still running has not been refused.
    const retried = reconciling?.reason === 'Progressing' ? undefined : reconciling?.lastTransitionTime;
    const stated = /current time (\S+Z)/.exec(condition.message)?.[1];
    const keepsRetrying =
      !HelmRelease.is(object) && (!condition.type || /Failure$|^Synchronized$/.test(condition.type));
    return {
      about: refOf(object),
      object,
      message: condition.message,
      seenAt: latest([condition.lastTransitionTime, condition.lastUpdateTime, retried, stated]),
      since: condition.lastTransitionTime,
      isStanding: keepsRetrying,
    };
  });
}

function inEvent(event: Event, snapshot: Snapshot): Refusal[] {
  const { apiVersion = 'v1', kind, namespace, name, uid } = event.involvedObject ?? {};
  if (!kind || !name || !isRefusal(event.message)) return [];
  const about = { apiVersion, kind, namespace, name };
  const object = snapshot.find(about);
  const known = snapshot.kinds.get(kindIdOf(about));
  if (known && snapshot.isMissing(known, namespace, name)) return [];
  if (uid && object?.metadata.uid && uid !== object.metadata.uid) return [];
  // With no state to ask, only repetition tells a fault from a blip.
  const repeats = (event.series?.count ?? event.count ?? 1) > 1;
  const isFailing = (object && isStillFailing(object, snapshot)) ?? repeats;
  return isFailing
    ? [{ about, object, message: event.message, seenAt: lastSeen(event), since: event.firstTimestamp }]
    : [];
}

const index = derived((snapshot) => {
  const creationErrors = groupBy(
    snapshot.all(Event).filter(({ reason }) => reason === 'FailedCreate'),
    ({ involvedObject: about }) => `${about?.namespace}/${about?.name}`,
  );
  // ReplicaFailure keeps the first error for as long as any lasts, so the newest event overrules it.
  const isOverruled = ({ object, message }: Refusal) => {
    if (!object || !isTrue(object, 'ReplicaFailure')) return false;
    const newest = workloadOf(snapshot, object)
      .replicaSets.flatMap(({ metadata }) => creationErrors.get(`${metadata.namespace}/${metadata.name}`) ?? [])
      .sort((a, b) => (parseTime(lastSeen(b)) ?? 0) - (parseTime(lastSeen(a)) ?? 0))[0];
    const culprit = (text = '') => (WEBHOOK.exec(text) ?? QUOTA.exec(text))?.[1];
    return newest !== undefined && culprit(newest.message) !== culprit(message);
  };
  const all = snapshot.objects
    .flatMap((object) =>
      Event.is(object)
        ? inEvent(object, snapshot)
        : inStatus(object).filter(() => isStillFailing(object, snapshot) !== false),
    )
    .filter((refusal) => !isOverruled(refusal))
    .sort((a, b) => (parseTime(b.seenAt) ?? 0) - (parseTime(a.seenAt) ?? 0));
  const byCulprit = new Map<string, Refusal[]>();
  for (const refusal of all) {
    const file = (key: string, from: number) =>
      getOrAdd(byCulprit, key, () => []).push({ ...refusal, message: refusal.message.slice(from) });
    const { about, object, message } = refusal;
    const webhook = WEBHOOK.exec(message);
    const quota = QUOTA.exec(message);
    const namespace = (HelmRelease.is(object) ? object.spec?.targetNamespace : undefined) ?? about.namespace;
    // A release into a tenant's own cluster quotes that cluster's webhooks and quotas.
    if (HelmRelease.is(object) && object.spec?.kubeConfig) continue;
    if (webhook) file(`webhook ${webhook[1]}`, webhook.index);
    if (quota) file(`quota ${namespace}/${quota[1]}`, quota.index);
  }
  return byCulprit;
});

/** Newest first. */
export const refusalsByWebhook = (snapshot: Snapshot, name: string | undefined): readonly Refusal[] =>
  index(snapshot).get(`webhook ${name}`) ?? [];

/** Newest first. */
export const refusalsByQuota = (snapshot: Snapshot, { metadata }: KubeObject): readonly Refusal[] =>
  index(snapshot).get(`quota ${metadata.namespace}/${metadata.name}`) ?? [];

/** Who was refused, with a Deployment standing for its ReplicaSets and a VM for its instance. */
export const refusedIn = (snapshot: Snapshot, refusals: readonly Refusal[]): ObjectRef[] =>
  uniqueBy(
    refusals.map(({ about, object }) => {
      const vm = VirtualMachineInstance.is(object) && snapshot.get(VirtualMachine, about.namespace, about.name);
      return vm ? refOf(vm) : object && !Pod.is(object) ? workloadOf(snapshot, object).owner : about;
    }),
    keyOf,
  );

/** The ReplicaSets, StatefulSets and DaemonSets that still lack the pods that they were refused. */
export const refusedControllers = (snapshot: Snapshot, refusals: readonly Refusal[]): KubeObject[] =>
  unique(
    refusals.flatMap(({ object }) => (object ? [object, ...workloadOf(snapshot, object).replicaSets] : [])),
  ).filter((one) => [ReplicaSet, StatefulSet, DaemonSet].some((kind) => kind.is(one)) && lacksPods(one));

export const refusedSince = (refusals: readonly Refusal[]): string | undefined =>
  earliest(refusals.map(({ since, seenAt }) => since ?? seenAt));

export const describeRefused = (refused: readonly ObjectRef[]): Maybe<string> =>
  refused.length > 0 && `Refused: ${listOf(refused.map(nameOf), 3)}.`;
