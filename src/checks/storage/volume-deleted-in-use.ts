import { CONTROLLER_NEEDS, podsUsing } from '../../facts/pods/workloads.js';
import { describeClaim, volumeOf } from '../../facts/storage/claims.js';
import { mergePatch } from '../../remedies/changes.js';
import { disruptive, step } from '../../remedies/step.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { PersistentVolume, PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isDeleting, pathOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { listOf } from '../../support/words.js';
import { defineCheck } from '../check.js';

const isInService = (pod: Pod) => pod.status?.phase === 'Running' && !isDeleting(pod);

export const volumeDeletedInUse = defineCheck({
  id: 'volume-deleted-in-use',
  area: 'cluster',
  title: 'A deleted claim is still in use',
  explanation: {
    detects:
      'A bound claim that was deleted, and exists only because a running pod uses it. It is critical when its volume has the reclaim policy Delete.',
    why: 'Everything looks healthy until that pod is next replaced. Then the claim goes, and the data with it.',
    lookAlikes: 'The claims of an application that is being removed, whose pods are ending too.',
    remedy:
      'Set the volume to Retain at once. A deletion cannot be taken back, so bind a new claim to the volume later.',
    never: "Do not restart the pod, drain its node or remove the claim's finalizer before the volume is set to Retain.",
  },
  examines: [need(PersistentVolumeClaim)],
  requires: [need(Pod)],
  consults: [need(PersistentVolume), need(HelmRelease), ...CONTROLLER_NEEDS],
  advisory: true,
  thresholds: { held: { default: '5m', meaning: 'How long a running pod may hold a deleted claim.' } },
  subjects: ({ snapshot }) => snapshot.all(PersistentVolumeClaim).filter(isDeleting),
  examine(claim, { snapshot, ago, limits }) {
    const users = podsUsing(snapshot, claim).filter(isInService);
    const name = claim.spec?.volumeName;
    if (users.length === 0 || !name) return undefined;
    const since = claim.metadata.deletionTimestamp;
    const policy = volumeOf(snapshot, claim)?.spec?.persistentVolumeReclaimPolicy;
    const pods = listOf(
      users.map(({ metadata }) => metadata.name),
      3,
    );
    return {
      severity: policy === 'Delete' ? 'critical' : 'warning',
      since,
      grace: limits.held,
      summary: `The ${describeClaim(snapshot, claim)} was deleted ${ago(since)} ago, and goes${policy === 'Delete' ? ' with its data' : ''} as soon as pod ${pods} ends.`,
      evidence: [
        policy
          ? `Volume ${name} has the reclaim policy ${policy}.`
          : `The reclaim policy of volume ${name} was not read.`,
        'No new pod can start with this claim.',
      ],
      hurts: users,
      remedy: [
        policy !== 'Retain' &&
          step(
            `Set volume ${name} to Retain, so that its data outlives claim ${pathOf(claim)}.`,
            mergePatch(PersistentVolume.ref(undefined, name), { spec: { persistentVolumeReclaimPolicy: 'Retain' } }),
          ),
        disruptive(
          `Save the manifest of claim ${pathOf(claim)}. At a quiet time stop its workload, let the claim go, remove spec.claimRef from volume ${name}, and create the claim again with volumeName ${name}.`,
          undefined,
          { onlyIf: 'the claim was deleted by mistake' },
        ),
      ],
    };
  },
});
