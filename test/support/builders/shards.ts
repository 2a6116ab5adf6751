import { condition, conditions, labels, patched } from './object.js';
import type { Raw } from './object.js';
import { deployment } from './workloads.js';

export const shard = (key: string, workers = 5, ...patches: Raw[]) =>
  deployment(
    `cozy-fluxcd/helm-controller-${key}`,
    {
      name: 'helm-controller',
      args: [`--watch-label-selector=sharding.fluxcd.io/key=${key}`, `--concurrent=${workers}`],
    },
    ...patches,
  );

export const onShard = (key: string) => labels({ 'sharding.fluxcd.io/key': key });

/** A patch: no controller has ever touched the release. */
export const UNTOUCHED = {
  status: { observedGeneration: -1, lastAttemptedGeneration: undefined, conditions: undefined, history: undefined },
};

/** Starts the next attempt on a release, which hides its Ready condition. */
export function midAttempt(release: Raw, since = '3m'): Raw {
  const message = "Running 'upgrade' action with timeout of 10m0s";
  const kept = release.status.conditions.filter(({ type }: Raw) => type !== 'Ready' && type !== 'Reconciling');
  return patched(
    release,
    conditions(
      condition('Reconciling', 'True', since, 'Progressing', message),
      condition('Ready', 'Unknown', since, 'Progressing', message),
      ...kept,
    ),
  );
}

/** A patch: Ready is False for a reason that no Helm action caused. */
export const notReady = (reason: string, message: string, since = '1h') =>
  conditions(condition('Ready', 'False', since, reason, message));
