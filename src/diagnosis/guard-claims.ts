import { podsUsing, workloadOf } from '../facts/pods/workloads.js';
import { volumeOf } from '../facts/storage/claims.js';
import type { Step } from '../remedies/step.js';
import { PersistentVolumeClaim } from '../resources/kinds/storage.js';
import { isDeleting, keyOf, pathOf } from '../resources/object.js';
import { derived } from '../snapshot/snapshot.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { present } from '../support/collections.js';
import type { Maybe } from '../support/collections.js';
import { withRemedy } from './draft.js';
import type { Draft } from './draft.js';

/** The deleted claims whose data lasts only as long as a pod, by that pod and by its workload. */
const claimsHeldBy = derived(
  (snapshot) =>
    new Map(
      snapshot
        .all(PersistentVolumeClaim)
        .filter((claim) => isDeleting(claim) && claim.spec?.volumeName)
        .filter((claim) => volumeOf(snapshot, claim)?.spec?.persistentVolumeReclaimPolicy !== 'Retain')
        .flatMap((claim) =>
          podsUsing(snapshot, claim)
            .flatMap((pod) => [pod, workloadOf(snapshot, pod).owner])
            .map((holder) => [keyOf(holder), claim] as const),
        ),
    ),
);

/** Whatever check asks for it, a step that ends the last pod of a deleted claim deletes that claim's data. */
export function withClaimsGuarded(draft: Draft, snapshot: Snapshot): Draft {
  const held = claimsHeldBy(snapshot);
  if (held.size === 0) return draft;
  const guard = (step: Maybe<Step>): Maybe<Step> => {
    if (!step || step.risk === 'safe') return step;
    const claim = step.operation.targets.map((target) => held.get(keyOf(target))).find(Boolean);
    if (!claim) return step;
    const kept = `volume ${claim.spec?.volumeName} is set to Retain, as its claim ${pathOf(claim)} was deleted and goes with the pod`;
    return { ...step, risk: 'destructive', onlyIf: present([step.onlyIf, kept]).join(', and ') };
  };
  const guarded = withRemedy(draft, (steps) => steps.map(guard));
  return { ...guarded, verdict: { ...guarded.verdict, afterCauses: guard(draft.verdict.afterCauses) } };
}
