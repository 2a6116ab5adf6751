import { needsOf } from '../../../src/checks/needs.js';
import { ALL_CHECKS } from '../../../src/checks/index.js';
import type { Kind } from '../../../src/resources/kind.js';

type KindNames = Pick<Kind, 'apiVersion' | 'kind' | 'plural' | 'clusterScoped'>;

export const declaredKinds = (): Kind[] => [...new Set(ALL_CHECKS.flatMap(needsOf).map(({ kind }) => kind))];

/** A definition that takes any fields. */
export function crdOf({ apiVersion, kind, plural, clusterScoped }: KindNames) {
  const [group = '', version] = apiVersion.split('/');
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    // Groups under k8s.io are refused without this annotation.
    metadata: { name: `${plural}.${group}`, annotations: { 'api-approved.kubernetes.io': 'unapproved, for tests' } },
    spec: {
      group,
      scope: clusterScoped ? 'Cluster' : 'Namespaced',
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema, subresources: { status: {} } }],
    },
  };
}
