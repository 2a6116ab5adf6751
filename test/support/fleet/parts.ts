import { HelmRelease } from '../../../src/resources/kinds/helm-release.js';
import { ago, annotations, applicationLabels, labels, object, patched, renderedBy } from '../builders/object.js';
import type { Raw } from '../builders/object.js';
import { applicationRelease, CHART_VERSION, inventory } from '../builders/releases.js';

/** Stands for the tenant's name in a template. */
export const TENANT = 'tenant-TEMPLATE';

/** Stands for hexadecimal digits that differ by tenant, so that a fleet compresses no better than a real one. */
export const hex = (length: number, seed: string) => `HEX<${length}:${seed}>`;
export const uuid = (seed: string) => [8, 4, 4, 4, 12].map((length, at) => hex(length, `${seed}${at}`)).join('-');

export const kindOf = (apiVersion: string, kind: string) => ({ apiVersion, kind });

export const own = (kind: { apiVersion: string; kind: string }, name: string, ...patches: Raw[]) =>
  object(kind, `${TENANT}/${name}`, { metadata: { uid: uuid(`${kind.kind}.${name}`) } }, ...patches);

export const artifactName = (chart: string) => `cozystack-${chart}-application-default-${chart}`;
export const ARTIFACT_DIGEST = `sha256:${CHART_VERSION.slice(-12).padEnd(64, '7')}`;

export interface Application {
  kind: string;
  chart: string;
  name: string;
}

export const releaseName = ({ chart, name }: Application) => `${chart}-${name}`;

/** A patch: what Helm and Flux put on everything that a release renders. */
export function rendered(app: Application): Raw {
  const name = releaseName(app);
  return patched(
    renderedBy({ metadata: { name, namespace: TENANT } }),
    labels({ 'app.kubernetes.io/managed-by': 'Helm' }),
    annotations({ 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': TENANT }),
  );
}

/** A patch: what Cozystack's lineage webhook adds. */
export const lineage = ({ kind, name }: Application) =>
  patched(applicationLabels(kind, name), labels({ 'internal.cozystack.io/managed-by-cozystack': 'true' }));

export function releaseOf(app: Application, values: Raw, objects: Raw[], ...patches: Raw[]): Raw {
  const name = releaseName(app);
  const configDigest = `sha256:${hex(64, `${name}/values`)}`;
  const release = applicationRelease(
    `${TENANT}/${name}`,
    app.kind,
    app.name,
    labels({ 'sharding.fluxcd.io/key': 'shard0' }),
    {
      metadata: { uid: uuid(`${HelmRelease.kind}/${name}`), finalizers: ['finalizers.fluxcd.io'] },
      spec: {
        chartRef: { name: artifactName(app.chart) },
        maxHistory: 5,
        values,
        valuesFrom: [{ kind: 'Secret', name: 'cozystack-values' }],
      },
      status: {
        lastAttemptedConfigDigest: configDigest,
        lastAttemptedRevisionDigest: ARTIFACT_DIGEST,
        lastAttemptedReleaseAction: 'install',
        lastAttemptedReleaseActionDuration: '2.5s',
        observedPostRenderersDigest: `sha256:${hex(64, `${name}/renderers`)}`,
        storageNamespace: TENANT,
      },
    },
    ...patches,
    inventory(objects),
  );
  for (const entry of release.status.history) {
    const digests = {
      configDigest,
      digest: `sha256:${hex(64, `${name}/${entry.version}`)}`,
      ociDigest: ARTIFACT_DIGEST,
    };
    Object.assign(entry, digests, {
      name,
      namespace: TENANT,
      chartName: app.chart,
      apiVersion: 'v2',
      appVersion: '1.0.0',
    });
  }
  for (const condition of release.status.conditions) {
    condition.observedGeneration = 1;
    condition.message ||= `Helm install succeeded for release ${TENANT}/${name}.v1 with chart ${app.chart}@${CHART_VERSION}`;
  }
  return release;
}

export const monitorOf = (app: Application, name: string, replicas: number, selector: Raw = {}) =>
  own(kindOf('cozystack.io/v1alpha1', 'WorkloadMonitor'), name, rendered(app), lineage(app), {
    spec: {
      kind: app.chart,
      type: app.chart,
      replicas,
      minReplicas: Math.min(1, replicas),
      selector: { 'app.kubernetes.io/instance': releaseName(app), ...selector },
      version: CHART_VERSION,
    },
    status: { operational: true, observedReplicas: replicas, availableReplicas: replicas },
  });

function ownership(value: unknown): Raw {
  if (Array.isArray(value))
    return Object.fromEntries(
      value.flatMap((item) => (item.name ? [[`k:{"name":"${item.name}"}`, ownership(item)]] : [])),
    );
  const fields = typeof value === 'object' && value ? Object.entries(value) : [];
  return Object.fromEntries(fields.map(([key, inner]) => [`f:${key}`, ownership(inner)]));
}

/** On a real cluster these are about half of an object. */
export function withManagedFields(raw: Raw): Raw {
  const { apiVersion, metadata, spec, status } = raw;
  const write = { operation: 'Update', apiVersion, time: ago('30d'), fieldsType: 'FieldsV1' };
  const declared = { metadata: { labels: metadata.labels, annotations: metadata.annotations }, spec };
  const managedFields = [
    { manager: 'helm-controller', ...write, fieldsV1: ownership(declared) },
    ...(status ? [{ manager: 'controller', ...write, subresource: 'status', fieldsV1: ownership({ status }) }] : []),
  ];
  return { ...raw, metadata: { ...metadata, managedFields } };
}
