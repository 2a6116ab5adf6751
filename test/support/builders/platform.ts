import { configHash } from '../../../src/resources/config-hash.js';
import { ApplicationDefinition, Package, PackageSource } from '../../../src/resources/kinds/cozystack.js';
import { ArtifactGenerator, OCIRepository } from '../../../src/resources/kinds/flux-sources.js';
import { ago, annotations, condition, conditions, labels, object } from './object.js';
import type { Raw } from './object.js';
import { deployment, pod } from './workloads.js';

export const ready = (status, since, reason?, message?) =>
  conditions(condition('Ready', status, since, reason, message));
export const NO_CONDITIONS = { status: { conditions: undefined } };

/** A patch: the managedFields of one writer. */
export const writtenBy = (manager: string, since: string, fieldsV1: Raw = { 'f:spec': {} }) => ({
  metadata: { managedFields: [{ manager, operation: 'Update', time: ago(since), fieldsV1 }] },
});

export function definition(name: string, ...patches: Raw[]): Raw {
  const kind = name[0].toUpperCase() + name.slice(1);
  const spec = { application: { kind, singular: name, plural: `${name}s` }, release: { prefix: `${name}-` } };
  return object(ApplicationDefinition, name, { spec }, writtenBy('helm-controller', '30d'), ...patches);
}

export const hashOf = (definitions, shape = 'B') => configHash(definitions, shape);
const stamp = (hash) => annotations({ 'cozystack.io/config-hash': hash });

export const component = (name: string, version: string, ...patches: Raw[]) =>
  deployment(`cozy-system/${name}`, { image: `example.org/${name}:${version}` }, ...patches);

export const apiDeployment = (hash, ...patches: Raw[]) =>
  component('cozystack-api', 'v1.6.2', { spec: { template: stamp(hash) } }, ...patches);

export const apiPod = (name: string, hash, started = '9d', ...patches: Raw[]) =>
  pod(
    `cozy-system/${name}`,
    labels({ app: 'cozystack-api' }),
    stamp(hash),
    { status: { containerStatuses: [{ name: 'cozystack-api', state: { running: { startedAt: ago(started) } } }] } },
    ...patches,
  );

/** A patch: a pod that has not been Ready for that long. */
export const waitingFor = (reason: string, since = '1h', more: Raw = {}) => ({
  status: {
    conditions: [condition('Ready', 'False', since)],
    containerStatuses: [{ name: 'main', ready: false, restartCount: 0, state: { waiting: { reason } }, ...more }],
  },
});

export const UNAVAILABLE = {
  status: { readyReplicas: 0, availableReplicas: 0, conditions: [condition('Available', 'False')] },
};

export const repository = (name: string, ...patches: Raw[]) =>
  object(
    OCIRepository,
    `cozy-system/${name}`,
    { spec: { url: 'oci://example.org/packages' }, status: { observedGeneration: 1, artifact: { revision: 'v1' } } },
    ready('True', '9d'),
    ...patches,
  );

/** Ready, with one artifact named `<name>-chart`. */
export function generator(name: string, ...patches: Raw[]): Raw {
  const artifacts = [{ name: `${name}-chart` }];
  const spec = { sources: [{ kind: 'OCIRepository', name: 'cozystack-packages' }], artifacts };
  const status = { inventory: artifacts, observedSourcesDigest: 'sha256:aaaa' };
  return object(ArtifactGenerator, `cozy-system/${name}`, { spec, status }, ready('True', '9d'), ...patches);
}

export const UNBUILT = { status: { inventory: undefined, observedSourcesDigest: undefined } };

export const attempt = (number: number, since: string) =>
  annotations({
    'cozystack.io/source-watcher-recovery-attempts': String(number),
    'cozystack.io/source-watcher-last-recovery-at': ago(since),
  });

/** Its default variant installs one component, named like the source, into `cozy-<name>`. */
export function packageSource(name: string, ...patches: Raw[]): Raw {
  const variants = [{ name: 'default', components: [{ name, install: { namespace: `cozy-${name}` } }] }];
  return object(
    PackageSource,
    name,
    { spec: { variants }, status: { variants: 'default' } },
    ready('True', '9d'),
    ...patches,
  );
}

export const cozyPackage = (name: string, ...patches: Raw[]) => object(Package, name, ready('True', '9d'), ...patches);

export const platformPackage = (values: Raw = {}) =>
  cozyPackage('cozystack.cozystack-platform', { spec: { components: { platform: { values } } } });
