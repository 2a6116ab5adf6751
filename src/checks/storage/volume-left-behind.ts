import { LINSTOR } from '../../facts/storage/claims.js';
import { LINSTOR_PODS } from '../../facts/storage/linstor.js';
import { mergePatch } from '../../remedies/changes.js';
import { describe, list } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { CSI_CONTROLLER, linstor } from '../../remedies/storage/linstor.js';
import { PersistentVolume, PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { WARNING_EVENTS, warningsAbout } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import { linstorLog } from '../../verdicts/storage/linstor.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context, Group, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

type Scene = Context<'deleting' | 'retained'>;

const together = (key: string, trouble: string, advice: string): Group => ({
  key,
  describe: ({ length }) => ({
    title: `${length} volumes ${trouble}.`,
    remedy: [step(advice, list('persistentvolumes')``)],
  }),
});

const UNDELETED = together(
  'volumes that cannot be deleted',
  'of deleted claims cannot be removed, and still take space',
  'List the Released and Failed volumes, and remove what holds each in the storage system, such as a snapshot.',
);
const RETAINED = together(
  'retained volumes',
  'are kept from deleted claims, and still take space',
  'List the Released volumes, and decide which are still needed.',
);

function traitsOf({ metadata, spec }: PersistentVolume) {
  const size = String(spec?.capacity?.storage ?? 'unknown size');
  const claim = spec?.claimRef?.name && `${spec.claimRef.namespace}/${spec.claimRef.name}`;
  return {
    title: `Volume ${metadata.name} (${size})`,
    origin: claim && `It belonged to claim ${claim}.`,
    columns: { volume: metadata.name, size, claim: claim ?? '' },
  };
}

function undeleted(volume: PersistentVolume, { snapshot, age, limits }: Scene): Verdict | undefined {
  const { name } = volume.metadata;
  const { phase, message, lastPhaseTransitionTime: since } = volume.status ?? {};
  const error = warningsAbout(snapshot, volume, 'VolumeFailedDelete')[0]?.message;
  // A volume is refused as "still attached" for the seconds that its pod takes to let go.
  const showsError = phase === 'Failed' || (error !== undefined && !error.includes('still attached'));
  if (!showsError && age(since) < limits.deleting) return undefined;
  const isLinstors = volume.spec?.csi?.driver === LINSTOR;
  const { title, origin, columns } = traitsOf(volume);
  return {
    severity: 'warning',
    ...(since && { since, grace: limits.deleting }),
    summary: `${title} is ${phase}: it should have gone with its claim, and still takes space.`,
    evidence: [message, error && `VolumeFailedDelete: ${error}`, origin],
    logs: [isLinstors && !error && linstorLog('linstor-csi-controller', 'csi-provisioner', volume)],
    columns,
    group: UNDELETED,
    causes: [isLinstors && findingsOn(CSI_CONTROLLER, 'pods-failing')],
    remedy: [
      step(`Read why volume ${name} is not deleted. Its driver retries once that is mended.`, describe(volume)),
      isLinstors &&
        step(`See whether a node still has volume ${name} in use.`, linstor('resource', 'list', '-r', name)),
    ],
  };
}

/** Someone is about to take these back into use. */
const awaitedVolumes = derived(
  (snapshot) => new Set(snapshot.all(PersistentVolumeClaim).map(({ spec }) => spec?.volumeName)),
);

function retained(volume: PersistentVolume, { snapshot, age, ago, limits }: Scene): Verdict | undefined {
  const since = volume.status?.lastPhaseTransitionTime;
  if (age(since) < limits.retained || awaitedVolumes(snapshot).has(volume.metadata.name)) return undefined;
  const { title, origin, columns } = traitsOf(volume);
  return {
    severity: 'info',
    since,
    summary: `${title} has been kept for ${ago(since)} since its claim was deleted.`,
    evidence: [origin, 'Its reclaim policy is Retain, so it takes space until someone removes it.'],
    columns,
    group: RETAINED,
    remedy: [
      volume.spec?.csi
        ? step(
            `Have the storage driver delete volume ${volume.metadata.name} and its data.`,
            mergePatch(volume, { spec: { persistentVolumeReclaimPolicy: 'Delete' } }),
            { onlyIf: 'nobody needs its data' },
          )
        : step(`Decide whether the data of volume ${volume.metadata.name} is still needed.`, describe(volume)),
    ],
  };
}

export const volumeLeftBehind = defineCheck({
  id: 'volume-left-behind',
  area: 'cluster',
  title: 'A volume has outlived its claim',
  explanation: {
    detects:
      'A PersistentVolume that is Failed, or stays Released although it should be deleted (warning), and one that has been retained for long (info).',
    why: "It takes pool space that no tenant's quota counts, and a driver that cannot delete may be failing otherwise too.",
    lookAlikes:
      'A volume whose claim was deleted moments ago, one that was retained recently, and one that a new claim asks for by name.',
    remedy: 'Mend what the driver names. To be rid of a retained volume, set its reclaim policy to Delete.',
    never:
      'Do not delete the PersistentVolume object or its finalizers: the data then stays in the pool with nothing that names it.',
  },
  examines: [need(PersistentVolume)],
  consults: [WARNING_EVENTS, LINSTOR_PODS, need(PersistentVolumeClaim)],
  advisory: true,
  thresholds: {
    deleting: { default: '15m', meaning: 'How long the deletion of a volume may take.' },
    retained: { default: '7d', meaning: 'How long a volume may be retained before it is mentioned.' },
  },
  subjects: ({ snapshot }) => snapshot.all(PersistentVolume),
  examine(volume, context) {
    const phase = volume.status?.phase;
    if (phase !== 'Released' && phase !== 'Failed') return undefined;
    const isKept = phase === 'Released' && volume.spec?.persistentVolumeReclaimPolicy !== 'Delete';
    return (isKept ? retained : undeleted)(volume, context);
  },
});
