import { BucketClaim } from '../../resources/kinds/applications.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { EtcdBackupStrategy } from '../../resources/kinds/upgrade.js';
import { pathOf } from '../../resources/object.js';
import type { ObjectRef } from '../../resources/object.js';
import { PLATFORM_VALUES_NEEDS } from '../../snapshot/installation.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { platformValue } from './subjects.js';

const STRATEGY = EtcdBackupStrategy.ref(undefined, 'cozy-default-etcd');
const CONTROLLER = HelmRelease.ref('cozy-backup-controller', 'backupstrategy-controller');
/** The release of the platform's own bucket, and its claim. */
const BUCKET = { namespace: 'tenant-root', name: 'bucket-cozy-backups' };

export const SNAPSHOT_TARGET_NEEDS = [
  need(EtcdBackupStrategy, { name: STRATEGY.name }),
  need(HelmRelease, { namespace: CONTROLLER.namespace, name: CONTROLLER.name }),
  need(HelmRelease, BUCKET),
  need(BucketClaim, BUCKET),
  ...PLATFORM_VALUES_NEEDS,
];

export interface MissingTarget {
  /** A clause. */
  readonly why: string;
  /** False where the platform may only keep its bucket under another name. */
  readonly isCertain: boolean;
  readonly culprit: ObjectRef;
}

/**
 * Why migration 50 would find nowhere to put its snapshot. It takes the platform's own bucket from a Secret, and needs
 * the strategy only for external S3. A default 1.5 cluster often has no strategy, for a race in its chart.
 */
export function missingSnapshotTarget(snapshot: Snapshot): MissingTarget | undefined {
  const lacksStrategy = snapshot.isMissing(EtcdBackupStrategy, undefined, STRATEGY.name);
  const provisions =
    snapshot.get(HelmRelease, CONTROLLER.namespace, CONTROLLER.name)?.spec?.values?.backupStorage?.provisionBucket ??
    platformValue(snapshot, ({ backupStorage }) => backupStorage?.provisionBucket);
  if (provisions === false) {
    const why = `backups go to external S3, and backup strategy ${STRATEGY.name}, which names it, is missing`;
    return lacksStrategy ? { why, isCertain: true, culprit: CONTROLLER } : undefined;
  }
  const claim = snapshot.get(BucketClaim, BUCKET.namespace, BUCKET.name);
  if (claim && !claim.status?.bucketReady) {
    const culprit = BucketClaim.ref(BUCKET.namespace, BUCKET.name);
    return { why: `the platform's backup bucket ${pathOf(claim)} is not ready`, isCertain: true, culprit };
  }
  if (claim || !lacksStrategy || !snapshot.isMissing(HelmRelease, BUCKET.namespace, BUCKET.name)) return undefined;
  return { why: 'the platform has no Bucket tenant-root/cozy-backups', isCertain: false, culprit: CONTROLLER };
}
