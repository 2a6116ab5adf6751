import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { argumentOf } from '../../resources/kinds/pod-spec.js';
import { Deployment } from '../../resources/kinds/workloads.js';
import { FLUX_NAMESPACE } from '../../resources/labels.js';
import type { KubeObject } from '../../resources/object.js';
import { runningAttempt, stateOf } from '../../resources/release-state.js';
import { parseSelector, selects } from '../../resources/selectors.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import { latest, parseDuration, parseTime } from '../../support/time.js';

export const SHARDS_NEED = need(Deployment, { namespace: FLUX_NAMESPACE });

const DEFAULT_WORKERS = 4;

/** One helm-controller and the releases that it selects. */
export interface Shard {
  readonly deployment: Deployment;
  readonly selector: string;
  readonly workers: number;
  readonly isUp: boolean;
  readonly releases: readonly HelmRelease[];
}

export const shardsOf = derived((snapshot): Shard[] =>
  snapshot.inNamespace(Deployment, FLUX_NAMESPACE).flatMap((deployment) => {
    // The flux pod has other containers with the same flags.
    const container = deployment.spec?.template?.spec?.containers?.find(({ name }) => name === 'helm-controller');
    if (!container) return [];
    const selector = argumentOf(container, 'watch-label-selector') ?? '';
    const parsed = parseSelector(selector) ?? {};
    return {
      deployment,
      selector,
      workers: Number(argumentOf(container, 'concurrent')) || DEFAULT_WORKERS,
      isUp: (deployment.status?.readyReplicas ?? 0) > 0,
      releases: snapshot.all(HelmRelease).filter(({ metadata }) => selects(parsed, metadata.labels)),
    };
  }),
);

/** Where two controllers select a release, one that runs is preferred. */
export const shardByRelease = derived((snapshot) => {
  const upLast = shardsOf(snapshot).toSorted((a, b) => Number(a.isUp) - Number(b.isUp));
  return new Map(upLast.flatMap((shard) => shard.releases.map((release) => [release, shard] as const)));
});

/**
 * When something other than the status was last written. helm-controller's finalizer does not count: it spends
 * a new release's first turn on that, and sends it to the back of the queue.
 */
export const lastWriteOf = ({ metadata }: KubeObject): string | undefined =>
  latest(
    (metadata.managedFields ?? [])
      .filter(
        ({ subresource, manager, fieldsV1 }) => !subresource && (manager !== 'helm-controller' || fieldsV1?.['f:spec']),
      )
      .map(({ time }) => time),
  );

/** When a release's present spec or labels were written, if that can be told. */
export function writtenAt(release: HelmRelease): string | undefined {
  const { metadata, status } = release;
  const written = lastWriteOf(release);
  if (!status?.conditions?.length) return written ?? metadata.creationTimestamp;
  // An edit that only removes fields leaves no time. A write from before the controller's last pass is not that edit.
  const passEnded = latest((metadata.managedFields ?? []).map(({ subresource, time }) => subresource && time));
  const passBegan = (parseTime(passEnded) ?? 0) - (parseDuration(status.lastAttemptedReleaseActionDuration) ?? 0);
  return (parseTime(written) ?? 0) < passBegan ? undefined : written;
}

/** A release with a generation that no controller has touched, and that is not behind an attempt of its own. */
export function isQueued(release: HelmRelease): boolean {
  const { generation = 0, deletionTimestamp } = release.metadata;
  const { observedGeneration = -1, lastAttemptedGeneration = -1, conditions = [] } = release.status ?? {};
  const seen = Math.max(
    observedGeneration,
    lastAttemptedGeneration,
    ...conditions.map((one) => one.observedGeneration ?? -1),
  );
  const isParked = ['suspended', 'dependency', 'source', 'values'].includes(stateOf(release));
  return generation > seen && !isParked && !deletionTimestamp && !runningAttempt(release);
}
