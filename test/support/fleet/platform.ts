import { ago, condition, conditions, labels, object } from '../builders/object.js';
import type { Raw } from '../builders/object.js';
import { cozystack, deployment } from '../builders/workloads.js';
import { ARTIFACT_DIGEST, artifactName, kindOf } from './parts.js';

const COZYSTACK = 'cozystack.io/v1alpha1';
const READY = conditions({ ...condition('Ready', 'True', '30d', 'Succeeded'), observedGeneration: 1 });

export const namespaceOf = (name: string, ...patches: Raw[]) =>
  object(
    kindOf('v1', 'Namespace'),
    name,
    labels({ 'kubernetes.io/metadata.name': name }),
    { status: { phase: 'Active' } },
    ...patches,
  );

export const valuesSecret = (namespace: string) =>
  object(kindOf('v1', 'Secret'), `${namespace}/cozystack-values`, { type: 'Opaque', data: { 'values.yaml': 'e30K' } });

function catalogueEntry([chart, kind]: [string, string]): Raw[] {
  const chartRef = { kind: 'ExternalArtifact', name: artifactName(chart), namespace: 'cozy-system' };
  const singular = kind.toLowerCase();
  const artifact = { digest: ARTIFACT_DIGEST, revision: `latest@${ARTIFACT_DIGEST}`, lastUpdateTime: ago('30d') };
  return [
    object(kindOf(COZYSTACK, 'ApplicationDefinition'), chart, {
      spec: { application: { kind, singular, plural: `${singular}s` }, release: { prefix: `${chart}-`, chartRef } },
    }),
    object(
      kindOf('source.toolkit.fluxcd.io/v1', chartRef.kind),
      `cozy-system/${chartRef.name}`,
      { status: { artifact } },
      READY,
    ),
  ];
}

/** The little of Cozystack itself that the tenants' objects refer to. */
export const platform = (): Raw[] => [
  namespaceOf('cozy-system'),
  valuesSecret('cozy-system'),
  cozystack('1.6.1'),
  deployment('cozy-system/cozystack-controller'),
  deployment(
    'cozy-fluxcd/helm-controller-shard0',
    { name: 'helm-controller', args: ['--watch-label-selector=sharding.fluxcd.io/key=shard0', '--concurrent=5'] },
    labels({ 'app.kubernetes.io/managed-by': 'flux-shard-operator', 'sharding.fluxcd.io/role': 'shard' }),
  ),
  object(kindOf('v1', 'ConfigMap'), 'cozy-system/cozystack-version', { data: { version: '54' } }),
  object(kindOf(COZYSTACK, 'Package'), 'cozystack.cozystack-platform', { spec: { variant: 'isp-full' } }, READY),
  object(kindOf('storage.k8s.io/v1', 'StorageClass'), 'replicated', { provisioner: 'linstor.csi.linbit.com' }),
  ...Object.entries({ 'vm-disk': 'VMDisk', 'vm-instance': 'VMInstance', kafka: 'Kafka' }).flatMap(catalogueEntry),
];
