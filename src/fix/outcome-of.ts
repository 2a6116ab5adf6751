import { applyPatch } from 'rfc6902';
import type { Patch as JsonPatch } from 'rfc6902';
import type { Change, Delete, NodeTaint, Taint } from '../remedies/operation.js';
import { UNRECOVERABLE } from '../remedies/risk.js';
import type { ObjectRef } from '../resources/object.js';
import type { LiveObject } from './cluster-objects.js';
import { merged, valueAt } from './fields.js';
import type { Field } from './fields.js';

/** The object is no longer what the step was made for. Its message is a clause. */
export class Outdated extends Error {}

const RESTARTED_AT = 'kubectl.kubernetes.io/restartedAt';

function taintsAfter(node: LiveObject, { taint, removes }: Taint): readonly NodeTaint[] | null {
  const taints = (valueAt(node, ['spec', 'taints']) ?? []) as readonly NodeTaint[];
  const others = taints.filter(({ key, effect }) => key !== taint.key || effect !== taint.effect);
  if (removes) return others.length > 0 ? others : null;
  return others.length < taints.length ? taints : [...taints, taint];
}

/** The object as a change leaves it. `stamp` dates a restart, so that two steps of one run restart it once. */
export function objectAfter(change: Exclude<Change, Delete>, object: LiveObject, stamp: string): unknown {
  switch (change.type) {
    case 'patch': {
      if ('merge' in change.change) return merged(object, change.change.merge);
      const copy = structuredClone(object);
      if (applyPatch(copy, structuredClone(change.change.json) as JsonPatch).some(Boolean))
        throw new Outdated('it no longer holds what the patch expects');
      return copy;
    }
    case 'annotate':
      return merged(object, { metadata: { annotations: change.entries } });
    case 'label':
      return merged(object, { metadata: { labels: change.entries } });
    case 'restart':
      if (valueAt(object, ['spec', 'paused'])) throw new Outdated('its rollout is paused');
      return merged(object, { spec: { template: { metadata: { annotations: { [RESTARTED_AT]: stamp } } } } });
    case 'scale': {
      const replicas = valueAt(object, ['spec', 'replicas']);
      if (replicas !== change.from && replicas !== change.to) throw new Outdated('it was scaled meanwhile');
      return merged(object, { spec: { replicas: change.to } });
    }
    case 'taint':
      return merged(object, { spec: { taints: taintsAfter(object, change) } });
  }
}

// By kind and path. Each sets something off that the old value would not stop, would set off again, or would destroy.
const ONE_WAY: readonly (readonly [RegExp, string])[] = [
  [new RegExp(`${RESTARTED_AT}$`), 'its pods were replaced'],
  [/reconcile\.fluxcd\.io\//, 'the controller has acted on the request'],
  [new RegExp(`${UNRECOVERABLE}$`), "the instance's volumes are deleted"],
  [/^\w+ spec (?!resourceQuotas |hard )(\w+ )*(size|storage)$/, 'a volume cannot shrink'],
  [/^\w+ (metadata|spec) finalizers/, 'a deletion has gone ahead'],
  [/^\w+ status /, 'its controller has written the status since'],
  [/^Tenant spec (etcd|monitoring|ingress)$/, 'turning it off would uninstall what may be in use, with its volumes'],
  [/^PersistentVolume spec claimRef /, 'the claim would lose its volume, which may then be deleted'],
  [/^\w+ metadata ownerReferences/, 'an owner that has gone would take the object with it'],
  [/^ClickHouse\w+ spec taskID$/, 'the old value would start another pass'],
];

/** Why a field cannot be put back, if so. */
export const whyLasting = ({ kind }: ObjectRef, { path, withheld }: Field): string | undefined =>
  withheld
    ? 'it held a credential, which the journal does not keep'
    : ONE_WAY.find(([pattern]) => pattern.test([kind, ...path].join(' ')))?.[1];
