import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { broken, HEALTHY, working } from '../../resources/health.js';
import { PersistentVolumeClaim, VolumeSnapshot, VolumeSnapshotContent } from '../../resources/kinds/storage.js';
import { nameOf } from '../../resources/object.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { statusCheck } from '../status.js';

type Subject = VolumeSnapshot | VolumeSnapshotContent;

function sourceOf(object: Subject) {
  const name = VolumeSnapshot.is(object) && object.spec?.source?.persistentVolumeClaimName;
  return name ? PersistentVolumeClaim.ref(object.metadata.namespace, name) : undefined;
}

function snapshotOf(object: Subject) {
  const ref = VolumeSnapshotContent.is(object) ? object.spec?.volumeSnapshotRef : undefined;
  return ref?.name ? VolumeSnapshot.ref(ref.namespace, ref.name) : undefined;
}

export const volumeSnapshotUnhealthy = statusCheck<Subject>({
  id: 'volume-snapshot-unhealthy',
  area: 'cluster',
  title: 'A volume snapshot fails, or is never ready',
  explanation: {
    detects: 'A VolumeSnapshot or VolumeSnapshotContent that has an error, or is not ready to use for long.',
    why: 'The backup or clone that asked for it waits, and nothing can be restored from it.',
    lookAlikes: 'An old error on a snapshot that has since become ready.',
    remedy: 'Mend what the error names, and the controller retries. LINSTOR needs every replica of the volume online.',
    never: "Do not remove a snapshot's finalizers: the snapshot then stays in the pool with nothing that names it.",
  },
  kinds: [VolumeSnapshot, VolumeSnapshotContent],
  severity: 'warning',
  grace: '10m',
  working: '1h',
  controller: {
    name: 'snapshot-controller',
    namespace: 'cozy-snapshot-controller',
    labels: 'app.kubernetes.io/name=snapshot-controller',
  },
  health({ metadata, status }) {
    if (status?.readyToUse) return HEALTHY;
    // Each retry dates the error anew.
    const since = metadata.creationTimestamp ?? status?.error?.time;
    return status?.error
      ? broken(status.error.message ?? 'it has an error without a message', since, { means: 'cannot be used' })
      : working('readyToUse is not true', since);
  },
  cure(object) {
    const source = sourceOf(object);
    return [
      source &&
        step(`See that ${nameOf(source)}, the source of ${nameOf(object)}, exists and is Bound.`, describe(source)),
    ];
  },
  adds: (object) => ({
    causes: [
      findingsOn(snapshotOf(object), 'volume-snapshot-unhealthy'),
      findingsOn(sourceOf(object), 'volume-pending', 'storage-replica-faulty'),
    ],
  }),
});
