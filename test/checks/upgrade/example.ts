import { Package } from '../../../src/resources/kinds/cozystack.js';
import { ConfigMap } from '../../../src/resources/kinds/core.js';
import { VirtualMachine } from '../../../src/resources/kinds/kubevirt.js';
import { annotations, condition, conditions, object, renderedBy } from '../../support/builders/object.js';
import type { Raw } from '../../support/builders/object.js';
import { applicationRelease } from '../../support/builders/releases.js';

/** The test of one row. */
export interface Example {
  /** An upgrade that crosses the row's step. */
  upgrade: [from: string, to: string];
  /** Clusters that look like the hazard and get no finding. */
  quiet: Raw[][];
  /** Clusters that get one finding, and a pattern for its `severity: summary evidence remedy`. */
  found: [Raw[], RegExp][];
}
export type Examples = Record<`upgrade-${string}`, Example>;

export const app = (kind: string, values: Raw = {}, name = 'main', namespace = 'tenant-a') =>
  applicationRelease(`${namespace}/${kind.toLowerCase()}-${name}`, kind, name, { spec: { values } });

/** The running VM of a release. */
export const vmOf = (release: Raw, ...patches: Raw[]) =>
  object(
    VirtualMachine,
    `${release.metadata.namespace}/${release.metadata.name}`,
    renderedBy(release),
    { spec: { runStrategy: 'Always' }, status: { ready: true, observedGeneration: 1, printableStatus: 'Running' } },
    conditions(condition('Ready', 'True')),
    ...patches,
  );

export const platform = (values: Raw = {}, variant = 'isp-full') =>
  object(Package, 'cozystack.cozystack-platform', { spec: { variant, components: { platform: { values } } } });

export const KEEP = annotations({ 'helm.sh/resource-policy': 'keep' });

export const stamp = (version: number, keep: Raw = KEEP) =>
  object(ConfigMap, 'cozy-system/cozystack-version', { data: { version: String(version) } }, keep);
