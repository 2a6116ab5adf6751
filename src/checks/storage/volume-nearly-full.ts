import { CONTROLLER_NEEDS, podsUsing } from '../../facts/pods/workloads.js';
import { valuesOriginOf } from '../../facts/releases/values-origin.js';
import { belongsToDisk, describeClaim } from '../../facts/storage/claims.js';
import { USAGE_NEEDS, usageMetrics, usageOf } from '../../facts/storage/usage.js';
import { growSteps } from '../../remedies/storage/grow-claim.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { PersistentVolumeClaim, StorageClass } from '../../resources/kinds/storage.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isDeleting } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { formatDuration } from '../../support/time.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

// A young volume with a steep start would otherwise look about to fill.
const TREND_BELOW_PERCENT = 25;

export const volumeNearlyFull = defineCheck({
  id: 'volume-nearly-full',
  area: 'cluster',
  title: 'A volume is about to fill',
  explanation: {
    detects:
      "A mounted claim that is nearly out of space or inodes, or is below a quarter free and will fill soon at the pace of the last six hours. It asks the platform's VictoriaMetrics, and is silent without it.",
    why: 'A database stops when its volume is full, and often cannot start again until the volume has grown.',
    lookAlikes: "A VM's disk, whose image fills its claim by design. The filesystems inside a VM are not seen.",
    remedy: "Grow the claim, and set the same size in the application's values.",
    never: "Do not delete a database's write-ahead log or other files of its own to make room.",
  },
  examines: [need(PersistentVolumeClaim)],
  consults: [...USAGE_NEEDS, need(StorageClass), need(Pod), need(HelmRelease), ...CONTROLLER_NEEDS],
  advisory: true,
  thresholds: {
    low: { default: 10, meaning: 'The percentage of free space or inodes below which it warns.' },
    full: { default: 2, meaning: 'The percentage below which it is critical.' },
    ahead: { default: '1d', meaning: 'How far ahead it warns of a volume that is filling, up to a week.' },
  },
  metrics: ({ snapshot }) => usageMetrics(snapshot),
  subjects: ({ snapshot }) => snapshot.all(PersistentVolumeClaim),
  examine(claim, { snapshot, limits }) {
    const { percentFree, percentInodesFree, timeLeft } = usageOf(snapshot, claim);
    const least = Math.min(percentFree, percentInodesFree);
    const isFilling = percentFree < TREND_BELOW_PERCENT && timeLeft < limits.ahead;
    if (!(least < limits.low || isFilling) || isDeleting(claim) || belongsToDisk(snapshot, claim)) return undefined;
    const isFull = least < limits.full;
    const users = podsUsing(snapshot, claim);
    return {
      severity: isFull ? 'critical' : 'warning',
      summary: `The ${describeClaim(snapshot, claim)} has ${Math.floor(least)}% of its ${least < percentFree ? 'inodes' : 'space'} left${isFilling && !isFull ? `, and fills in about ${formatDuration(timeLeft)}` : ''}.`,
      evidence: [
        `Its size is ${claim.status?.capacity?.storage ?? 'unknown'}. The figures are the kubelet's, from monitoring.`,
      ],
      hurts: users,
      isTenantsMove: valuesOriginOf(snapshot, claim).by === 'application',
      symptoms: isFull ? users.map((pod) => findingsOn(pod, 'pods-failing')) : [],
      remedy: growSteps(snapshot, claim),
    };
  },
});
