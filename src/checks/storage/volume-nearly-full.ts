import { CONTROLLER_NEEDS, podsUsing } from '../../facts/pods/workloads.js';
import { valuesOriginOf } from '../../facts/releases/values-origin.js';
import { belongsToDisk, classOf, describeClaim } from '../../facts/storage/claims.js';
import { USAGE_NEEDS, usageMetrics, usageOf } from '../../facts/storage/usage.js';
import { mergePatch } from '../../remedies/changes.js';
import { disruptive, step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { untilField } from '../../remedies/waits.js';
import { GIB } from '../../resources/bytes.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { PersistentVolumeClaim, StorageClass } from '../../resources/kinds/storage.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isDeleting, pathOf } from '../../resources/object.js';
import { parseQuantity } from '../../resources/quantity.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { formatDuration } from '../../support/time.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const GROWTH = 1.5;
// A young volume with a steep start would otherwise look about to fill.
const TREND_BELOW_PERCENT = 25;

/** It is sized from what the volume has, so that a second run does not grow it again. */
function growSteps(snapshot: Snapshot, claim: PersistentVolumeClaim): Step[] {
  const path = pathOf(claim);
  const has = parseQuantity(claim.status?.capacity?.storage);
  const storageClass = classOf(snapshot, claim);
  if (!has || (storageClass && !storageClass.allowVolumeExpansion))
    return [step(`Free space in claim ${path}, or move its data to a larger claim.`)];
  if (has < (parseQuantity(claim.spec?.resources?.requests?.storage) ?? 0))
    return [step(`Let the resize of claim ${path} finish, and free space in it meanwhile.`)];
  const size = `${Math.ceil((has * GROWTH) / GIB)}Gi`;
  return [
    disruptive(
      `Grow claim ${path} to ${size}. It cannot be shrunk again.`,
      mergePatch(claim, { spec: { resources: { requests: { storage: size } } } }),
      { onlyIf: "its pool and its tenant's quota have that room" },
    ),
    step(`Wait until claim ${path} has its new size.`, untilField(claim, '.status.capacity.storage', size, 5)),
    disruptive(
      `Set the size of claim ${path} to ${size} in ${valuesOriginOf(snapshot, claim).text} too, or a later upgrade may try to shrink it.`,
    ),
  ];
}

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
