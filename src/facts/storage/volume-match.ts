import { Node } from '../../resources/kinds/node.js';
import { PersistentVolume } from '../../resources/kinds/storage.js';
import type { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { isDeleting, labelOf } from '../../resources/object.js';
import { parseQuantity } from '../../resources/quantity.js';
import { selects } from '../../resources/selectors.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { affinityOf, describeRequirement, meetsAny, requirementsOf, selectorOf, termsOf } from '../pods/node-rules.js';
import { podsUsing } from '../pods/workloads.js';
import { volumeOf } from './claims.js';

export interface Difference {
  readonly type: 'taken' | 'released' | 'class' | 'access' | 'mode' | 'capacity' | 'selector' | 'node';
  /** Follows the volume's name. */
  readonly clause: string;
}

export interface NearMiss {
  readonly volume: PersistentVolume;
  readonly differences: readonly Difference[];
}

type Comparison = (
  volume: PersistentVolume,
  claim: PersistentVolumeClaim,
  snapshot: Snapshot,
) => Difference | undefined;

const owner: Comparison = ({ spec, status }, { metadata }) => {
  const { namespace, name, uid } = spec?.claimRef ?? {};
  const isOurs = namespace === metadata.namespace && name === metadata.name && (!uid || uid === metadata.uid);
  if (!name || isOurs) return undefined;
  return status?.phase === 'Released'
    ? { type: 'released', clause: `is still reserved for the deleted claim ${namespace}/${name}` }
    : { type: 'taken', clause: `is already bound to claim ${namespace}/${name}` };
};

const storageClass: Comparison = (volume, claim) => {
  const [has, wanted] = [volume, claim].map(({ spec }) =>
    spec?.storageClassName ? `storage class ${spec.storageClassName}` : 'no storage class',
  );
  return has === wanted ? undefined : { type: 'class', clause: `has ${has} where the claim names ${wanted}` };
};

const access: Comparison = ({ spec }, claim) => {
  const offered = spec?.accessModes;
  const lacking = claim.spec?.accessModes?.filter((mode) => offered && !offered.includes(mode)) ?? [];
  if (!offered || lacking.length === 0) return undefined;
  return { type: 'access', clause: `offers the access mode ${listOf(offered)}, not ${listOf(lacking)}` };
};

const mode: Comparison = (volume, claim) => {
  const [has, wanted] = [volume, claim].map(({ spec }) => spec?.volumeMode ?? 'Filesystem');
  return has === wanted ? undefined : { type: 'mode', clause: `has the volume mode ${has}, not ${wanted}` };
};

const capacity: Comparison = ({ spec }, claim) => {
  const [has, wanted] = [spec?.capacity?.storage, claim.spec?.resources?.requests?.storage];
  return (parseQuantity(has) ?? Infinity) < (parseQuantity(wanted) ?? 0)
    ? { type: 'capacity', clause: `has a capacity of ${has}, less than the ${wanted} asked for` }
    : undefined;
};

const selector: Comparison = (volume, { spec }) => {
  // A claim that names its volume is bound without regard to its selector.
  const unmet = requirementsOf(spec?.volumeName ? {} : spec?.selector).find(
    (requirement) => !selects({ matchExpressions: [requirement] }, volume.metadata.labels),
  );
  if (!unmet) return undefined;
  const value = labelOf(volume, unmet.key ?? '');
  const has = value === undefined ? `no label ${unmet.key}` : `the label ${unmet.key}=${value}`;
  return { type: 'selector', clause: `has ${has} where the claim's selector asks for ${describeRequirement(unmet)}` };
};

const node: Comparison = ({ spec }, claim, snapshot) => {
  const terms = termsOf(spec?.nodeAffinity?.required);
  const [pod] = podsUsing(snapshot, claim);
  if (!pod || terms.length === 0 || !snapshot.knowsAll(Node)) return undefined;
  const suitsBoth = (one: Node) => [terms, [selectorOf(pod)], affinityOf(pod)].every((rule) => meetsAny(one, rule));
  if (snapshot.all(Node).some(suitsBoth)) return undefined;
  const rule = terms.map((term) => term.map(describeRequirement).join(',')).join(' or ');
  return {
    type: 'node',
    clause: `has the node affinity ${rule}, which no node open to pod ${pod.metadata.name} meets`,
  };
};

const COMPARISONS = [owner, storageClass, access, mode, capacity, selector, node];
const MOST_CANDIDATES = 100;

/** Free volumes first. One that was provisioned for its own claim was never meant for another. */
const candidates = derived((snapshot) => {
  const isProvisioned = ({ metadata, spec }: PersistentVolume) => metadata.name === `pvc-${spec?.claimRef?.uid}`;
  const volumes = snapshot.all(PersistentVolume).filter((one) => !isDeleting(one) && !isProvisioned(one));
  const isTaken = ({ status }: PersistentVolume) => Number(status?.phase === 'Bound');
  return volumes.toSorted((a, b) => isTaken(a) - isTaken(b)).slice(0, MOST_CANDIDATES);
});

/** The existing volume that differs least from what a claim asks for, by the rules of Kubernetes' binder. */
export function nearestVolume(snapshot: Snapshot, claim: PersistentVolumeClaim): NearMiss | undefined {
  const volumes = claim.spec?.volumeName ? present([volumeOf(snapshot, claim)]) : candidates(snapshot);
  const isStranger = ({ differences }: NearMiss) =>
    !claim.spec?.volumeName && differences.length > 1 && differences[0]?.type === 'taken';
  // A dump may leave the access modes out, and such a volume is not known to fit.
  const isUnproven = ({ volume, differences }: NearMiss) => differences.length === 0 && !volume.spec?.accessModes;
  return volumes
    .map((volume) => ({ volume, differences: present(COMPARISONS.map((compare) => compare(volume, claim, snapshot))) }))
    .filter((miss) => !isStranger(miss) && !isUnproven(miss))
    .sort((a, b) => a.differences.length - b.differences.length)[0];
}
