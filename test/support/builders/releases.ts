import { HelmRelease } from '../../../src/resources/kinds/helm-release.js';
import { ago, applicationLabels, condition, conditions, object, patched } from './object.js';
import type { Raw } from './object.js';

export const CHART_VERSION = '0.0.0+02e914f4546f';

export const revision = (version: number, status: string, since: string, more: Raw = {}) => ({
  version,
  status,
  action: 'upgrade',
  chartName: 'chart',
  chartVersion: CHART_VERSION,
  configDigest: 'sha256:aaaa',
  firstDeployed: ago('30d'),
  lastDeployed: ago(since),
  ...more,
});

/** Ready for a month, with the settings that Cozystack 1.5 and later write. */
export function release(path: string, ...patches: Raw[]): Raw {
  const action = { timeout: '10m0s', strategy: { name: 'RetryOnFailure', retryInterval: '30s' } };
  const spec = {
    chartRef: { kind: 'ExternalArtifact', name: 'chart', namespace: 'cozy-system' },
    interval: '5m',
    install: action,
    upgrade: action,
  };
  const status = {
    observedGeneration: 1,
    lastAttemptedGeneration: 1,
    lastAttemptedRevision: CHART_VERSION,
    history: [revision(1, 'deployed', '30d')],
  };
  const ready = conditions(
    condition('Ready', 'True', '30d', 'InstallSucceeded'),
    condition('Released', 'True', '30d', 'InstallSucceeded'),
  );
  return object(HelmRelease, path, { spec, status }, ready, ...patches);
}

/** The release of an application: `applicationRelease('tenant-a/postgres-db', 'Postgres', 'db')`. */
export const applicationRelease = (path: string, kind: string, name: string, ...patches: Raw[]) =>
  release(path, applicationLabels(kind, name), ...patches);

/** A patch: the release is between attempts, after that many failed upgrades. */
export function failing(error: string, attempts = 1, since = `${attempts * 10}m`): Raw {
  const message = `Helm upgrade failed for release ns/name with chart chart@${CHART_VERSION}: ${error}`;
  const failed = Array.from({ length: Math.min(5, attempts) }, (_, index) =>
    revision(attempts + 1 - index, 'failed', `${index * 10 + 10}m`),
  );
  const history = [...failed, revision(1, 'deployed', '30d')].slice(0, 5);
  return patched(
    {
      status: {
        failures: attempts,
        upgradeFailures: attempts,
        history,
        lastAttemptedReleaseAction: 'upgrade',
        lastAttemptedReleaseActionDuration: '10m0.4s',
      },
    },
    conditions(
      condition('Reconciling', 'True', '10s', 'ProgressingWithRetry', 'retrying after 30s'),
      condition('Ready', 'False', '10s', 'UpgradeFailed', message),
      condition('Released', 'False', since, 'UpgradeFailed', message),
    ),
  );
}

/** A patch: the release keeps timing out on these objects. */
export function timingOutOn(blockers: Raw[], attempts = 1, since?: string): Raw {
  const entries = blockers.map(
    ({ kind, metadata }) =>
      `${[kind, metadata.namespace, metadata.name].filter(Boolean).join('/')} status: 'InProgress'`,
  );
  return patched(failing(`timeout waiting for: [${entries.join(', ')}]`, attempts, since), inventory(blockers));
}

export function inventory(objects: Raw[]): Raw {
  const entries = objects.map(({ apiVersion, kind, metadata }) => {
    const [v, group = ''] = apiVersion.split('/').reverse();
    return { id: `${metadata.namespace ?? ''}_${metadata.name}_${group}_${kind}`, v };
  });
  return { status: { inventory: { entries } } };
}

/** A patch: the settings of a release last written before Cozystack 1.5. */
export const REMEDIATING = {
  spec: {
    install: { timeout: undefined, strategy: undefined, remediation: { retries: -1 } },
    upgrade: { timeout: undefined, strategy: undefined, remediation: { retries: -1 } },
  },
};

export const NO_WAIT = { spec: { install: { disableWait: true }, upgrade: { disableWait: true } } };
