import { conditionIf, isReady } from '../../resources/conditions.js';
import { BackupJob } from '../../resources/kinds/backups.js';
import { Event } from '../../resources/kinds/core.js';
import { WorkloadMonitor } from '../../resources/kinds/cozystack.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { VirtualMachine } from '../../resources/kinds/kubevirt.js';
import { Pod } from '../../resources/kinds/workloads.js';
import type { Kind } from '../../resources/kind.js';
import { labelledApplication, RELEASE_NAME } from '../../resources/labels.js';
import { labelOf } from '../../resources/object.js';
import type { Condition, KubeObject } from '../../resources/object.js';
import { isApplicationKindId, isApplicationType, releaseNameOf } from '../../resources/tenant-applications.js';
import type { TenantApplication } from '../../resources/tenant-applications.js';
import { isKnown } from '../../snapshot/coverage.js';
import { lastSeen, WARNING_EVENTS } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { compareText, groupBy, present, unique } from '../../support/collections.js';

/** What a tenant may read of an application, besides the application itself. */
export const TENANT_NEEDS = [
  ...[HelmRelease, WorkloadMonitor, Pod, VirtualMachine, BackupJob].map((kind) => need(kind)),
  WARNING_EVENTS,
];

export const applicationReadings = derived(({ readings }) => readings.filter(({ kind }) => isApplicationKindId(kind)));

/** Whether it was read with a tenant's rights: a source asks for applications only when it is refused the releases. */
export const isTenantSight = (snapshot: Snapshot): boolean => applicationReadings(snapshot).length > 0;

/** `account` is the tenant's ServiceAccount; `reader` stands for the levels view and use. */
export type TenantRole = 'reader' | 'account' | 'admin';

/** Told from what was refused, since asking the server would take a POST. In doubt it is the least. */
export function tenantRoleOf(snapshot: Snapshot, namespace: string | undefined): TenantRole {
  const coverageOf = (kind: Kind) => snapshot.coverage(kind, { namespace });
  if (coverageOf(VirtualMachine).state === 'complete') return 'admin';
  return coverageOf(BackupJob).reason?.endsWith('forbidden') ? 'account' : 'reader';
}

/** Why there may be more applications than were read. */
export const applicationGaps = (snapshot: Snapshot): string[] =>
  unique(present(applicationReadings(snapshot).map((reading) => !isKnown(reading) && reading.reason)));

/** The applications whose releases were not read. A release says more, so it speaks wherever it can. */
export const tenantApplications = derived((snapshot): readonly TenantApplication[] =>
  snapshot.objects.filter((object) => {
    const { namespace } = object.metadata;
    return (
      isApplicationType(object) &&
      !snapshot.knowsAll(HelmRelease, { namespace }) &&
      !snapshot.get(HelmRelease, namespace, releaseNameOf(object))
    );
  }),
);

const byOwner = derived((snapshot) =>
  groupBy([...snapshot.all(WorkloadMonitor), ...snapshot.all(Pod), ...snapshot.all(VirtualMachine)], (object) => {
    const application = labelledApplication(object);
    const release = labelOf(object, RELEASE_NAME) ?? labelOf(object, 'app.kubernetes.io/instance');
    const owner = application ? `${application.kind}/${application.name}` : release;
    return owner && `${object.metadata.namespace}/${owner}`;
  }),
);

/** By the labels of Cozystack's lineage webhook, or else of the release; and the pods that its monitors select. */
export function partsOf(snapshot: Snapshot, application: TenantApplication) {
  const { namespace, name } = application.metadata;
  const owners = [`${application.kind}/${name}`, releaseNameOf(application)];
  const parts: KubeObject[] = owners.flatMap((owner) => byOwner(snapshot).get(`${namespace}/${owner}`) ?? []);
  const monitors = parts.filter((part) => WorkloadMonitor.is(part));
  const selected = monitors.flatMap(({ spec: { selector = {} } = {} }) =>
    Object.keys(selector).length > 0 ? snapshot.select(Pod, namespace, { matchLabels: selector }) : [],
  );
  return {
    monitors,
    pods: unique([...parts.filter((part) => Pod.is(part)), ...selected]),
    machines: parts.filter((part) => VirtualMachine.is(part)),
  };
}

/** The release's last error. While the next attempt runs, Ready reads Unknown and only Released tells of it. */
export function errorOf(application: TenantApplication): Condition | undefined {
  if (isReady(application)) return undefined;
  const [ready, released] = ['Ready', 'Released'].map((type) => conditionIf(application, type, 'False'));
  // Every attempt resets the time of Ready, and a rollback puts its own outcome there.
  const saysLess = !ready || ready.reason === released?.reason || /^(Rollback|Uninstall)/.test(ready.reason ?? '');
  return (saysLess && released) || ready;
}

const warningsByName = derived((snapshot) =>
  groupBy(
    snapshot.all(Event).toSorted((a, b) => compareText(lastSeen(b) ?? '', lastSeen(a) ?? '')),
    ({ involvedObject: about }) => `${about?.namespace}/${about?.name}`,
  ),
);

/** Newest first, the warnings about the release and what is named after it: all that a tenant sees of a VM or a disk. */
export function warningsOf(snapshot: Snapshot, application: TenantApplication): Event[] {
  const { namespace, creationTimestamp = '' } = application.metadata;
  const warnings = warningsByName(snapshot).get(`${namespace}/${releaseNameOf(application)}`) ?? [];
  return warnings.filter((event) => (lastSeen(event) ?? '') >= creationTimestamp);
}

export const repeatsOf = ({ count, series }: Event): number => series?.count ?? count ?? 1;

/** The chart's default is Always. */
export const runStrategyOf = ({ kind, spec }: TenantApplication): string | undefined =>
  kind === 'VMInstance' ? (spec?.runStrategy ?? 'Always') : undefined;

/** A launcher's one readiness gate closes while its VM is paused. */
export const isPausedLauncher = (pod: Pod): boolean =>
  labelOf(pod, 'kubevirt.io') === 'virt-launcher' &&
  conditionIf(pod, 'Ready', 'False')?.reason === 'ReadinessGatesNotReady';
