import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { status } from '../object.js';
import { flag, freeForm, labels, mapOf, number, open, text, verbatim } from '../shape.js';
import type { Infer } from '../shape.js';
import type { HEALTH_CHECK } from './helm-release.js';
import { PLATFORM_VALUES } from './values.js';

/** Kept byte for byte for the config hash, so unlike other fields these types are not enforced. */
export interface DefinitionSpec {
  readonly application?: { readonly kind?: string; readonly plural?: string; readonly singular?: string };
  readonly release?: {
    readonly prefix?: string;
    readonly waitStrategy?: string;
    readonly healthCheckExprs?: readonly Infer<typeof HEALTH_CHECK>[];
  };
}

export const ApplicationDefinition = defineKind({
  apiVersion: 'cozystack.io/v1alpha1',
  kind: 'ApplicationDefinition',
  plural: 'applicationdefinitions',
  clusterScoped: true,
  keepsWriters: true,
  fields: { spec: verbatim<DefinitionSpec>() },
});
export type ApplicationDefinition = ObjectOf<typeof ApplicationDefinition>;

export const Package = defineKind({
  apiVersion: 'cozystack.io/v1alpha1',
  kind: 'Package',
  plural: 'packages',
  clusterScoped: true,
  fields: {
    spec: {
      variant: text,
      ignoreDependencies: [text],
      components: mapOf({ enabled: flag, values: freeForm(PLATFORM_VALUES) }),
    },
    status: status({ dependencies: mapOf({ ready: flag }) }),
  },
});
export type Package = ObjectOf<typeof Package>;

export const PackageSource = defineKind({
  apiVersion: 'cozystack.io/v1alpha1',
  kind: 'PackageSource',
  plural: 'packagesources',
  clusterScoped: true,
  fields: {
    spec: {
      sourceRef: { kind: text, name: text, namespace: text, path: text },
      variants: [
        {
          name: text,
          dependsOn: [text],
          components: [
            {
              name: text,
              path: text,
              install: open({ namespace: text, releaseName: text, privileged: flag, upgradeCRDs: text }),
            },
          ],
        },
      ],
    },
    status: status({ variants: text }),
  },
});
export type PackageSource = ObjectOf<typeof PackageSource>;

export const WorkloadMonitor = defineKind({
  apiVersion: 'cozystack.io/v1alpha1',
  kind: 'WorkloadMonitor',
  plural: 'workloadmonitors',
  fields: {
    spec: { kind: text, type: text, selector: labels, replicas: number, minReplicas: number },
    status: status({ operational: flag, observedReplicas: number, availableReplicas: number }),
  },
});
export type WorkloadMonitor = ObjectOf<typeof WorkloadMonitor>;
