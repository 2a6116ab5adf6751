import { unreadyOf } from '../../facts/pods/readiness.js';
import type { Run } from '../../facts/run.js';
import { bucketOf, COSI_CONTROLLER, provisionerOf } from '../../facts/storage/buckets.js';
import { restart, statusPatch } from '../../remedies/changes.js';
import { isFixed, upgradeStep } from '../../remedies/known-causes/versions.js';
import { showLogs } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { untilField } from '../../remedies/waits.js';
import { broken, HEALTHY, working } from '../../resources/health.js';
import type { Health } from '../../resources/health.js';
import { BucketClaim } from '../../resources/kinds/applications.js';
import { BucketAccess, CosiBucket } from '../../resources/kinds/buckets.js';
import { Deployment, Pod } from '../../resources/kinds/workloads.js';
import { nameOf, refOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { WARNING_EVENTS, warningsAbout } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { causesOfPods, POD_CAUSE_NEEDS } from '../../verdicts/pods/pod-causes.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { statusCheck } from '../status.js';

const CONTROLLER = Deployment.ref(COSI_CONTROLLER.namespace, 'container-object-storage-controller');
const READS_BUCKET_AT_START = { fixedIn: ['1.4.3'] };
const WAITS_FOR_BUCKET = { fixedIn: ['1.5.4', '1.6.0'] };

function claimOf(snapshot: Snapshot, object: KubeObject): BucketClaim | undefined {
  if (BucketAccess.is(object))
    return snapshot.get(BucketClaim, object.metadata.namespace, object.spec?.bucketClaimName);
  return BucketClaim.is(object) ? object : undefined;
}

const bucketBehind = (snapshot: Snapshot, object: KubeObject) =>
  CosiBucket.is(object) ? object : bucketOf(snapshot, claimOf(snapshot, object));

const lagsBehindBucket = (snapshot: Snapshot, object: KubeObject) =>
  BucketClaim.is(object) && bucketOf(snapshot, object)?.status?.bucketReady === true;

function healthOf(object: KubeObject, { snapshot }: Run): Health {
  const isAccess = BucketAccess.is(object);
  const isDone = isAccess
    ? object.status?.accessGranted
    : (BucketClaim.is(object) || CosiBucket.is(object)) && object.status?.bucketReady;
  if (isDone) return HEALTHY;
  const since = object.metadata.creationTimestamp;
  const means = isAccess ? 'has not been granted' : 'is not ready';
  if (lagsBehindBucket(snapshot, object))
    return working('its bucket is ready, but the COSI controller has not copied that to the claim', since, { means });
  // Both controllers also warn while they merely wait for each other.
  const error = warningsAbout(snapshot, object).find(
    ({ reason, message = '' }) =>
      reason !== 'WaitingForBucket' && !/has been modified|not ready|cannot be empty/.test(message),
  );
  if (error?.message) return broken(error.message, since, { means });
  return working(isAccess ? 'its user has no credentials' : 'the storage has not confirmed the bucket', since, {
    means,
  });
}

function copyReadiness(claim: KubeObject, { version }: Run) {
  return [
    !version || isFixed(READS_BUCKET_AT_START, version)
      ? step(
          `Restart the COSI controller, so that it looks at ${nameOf(claim)} again. Buckets stay in service.`,
          restart(CONTROLLER),
        )
      : step(`Mark ${nameOf(claim)} ready, as its bucket is.`, statusPatch(claim, { bucketReady: true })),
    step(`Wait until ${nameOf(claim)} is ready.`, untilField(claim, '.status.bucketReady', 'true', 3)),
    !isFixed(WAITS_FOR_BUCKET, version) && upgradeStep(WAITS_FOR_BUCKET, version),
  ];
}

export const bucketUnhealthy = statusCheck<KubeObject>({
  id: 'bucket-unhealthy',
  area: 'applications',
  title: 'A bucket or its access is never ready',
  explanation: {
    detects: 'A COSI BucketClaim or Bucket that does not become ready, and a BucketAccess that is not granted.',
    why: "The application's release is Ready, but the tenant gets no credentials, and what needs them cannot start.",
    lookAlikes: 'A bucket that was created in the last minutes.',
    remedy:
      'Repair the SeaweedFS that serves it. Where the bucket is ready and its claim is not, restart the COSI controller.',
    never: 'Do not delete the claim or the bucket: the objects in it go too.',
  },
  kinds: [BucketClaim, BucketAccess, CosiBucket],
  severity: 'warning',
  working: '10m',
  controller: COSI_CONTROLLER,
  consults: [WARNING_EVENTS, need(Pod), ...POD_CAUSE_NEEDS],
  health: healthOf,
  cure(object, _, run) {
    if (lagsBehindBucket(run.snapshot, object)) return copyReadiness(object, run);
    const provisioner = provisionerOf(run.snapshot, bucketBehind(run.snapshot, object));
    return [
      provisioner &&
        step(
          `Read the log of the bucket provisioner in ${provisioner.namespace}.`,
          showLogs(provisioner.namespace, provisioner.labels),
        ),
    ];
  },
  adds(object, _, { snapshot }) {
    const bucket = bucketBehind(snapshot, object);
    const provisioner = lagsBehindBucket(snapshot, object) ? undefined : provisionerOf(snapshot, bucket);
    const awaited = BucketAccess.is(object) ? claimOf(snapshot, object) : bucket;
    return {
      logs: [
        provisioner && {
          of: 'controller',
          namespace: provisioner.namespace,
          labels: provisioner.labels,
          about: refOf(object),
        },
      ],
      causes: [
        awaited !== object && findingsOn(awaited, 'bucket-unhealthy'),
        ...causesOfPods(snapshot, unreadyOf(provisioner?.pods ?? [])),
      ],
    };
  },
});
