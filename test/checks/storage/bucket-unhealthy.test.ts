import { describe, expect, it } from 'vitest';
import { bucketUnhealthy } from '../../../src/checks/storage/bucket-unhealthy.js';
import { BucketClaim } from '../../../src/resources/kinds/applications.js';
import { BucketAccess, CosiBucket } from '../../../src/resources/kinds/buckets.js';
import { created, labels, object } from '../../support/builders/object.js';
import { crashing, headsOf } from '../../support/builders/services.js';
import { cozystack, pod, warningEvent } from '../../support/builders/workloads.js';
import { commandsOf, findingsOf, reportOf } from '../../support/diagnose.js';

const chain = (bucketReady, claimReady, accessGranted, age = '3h') => [
  object(BucketClaim, 'tenant-a/photos', created(age), { status: { bucketReady: claimReady, bucketName: 'bucket-1' } }),
  object(CosiBucket, 'bucket-1', created(age), {
    spec: { driverName: 'tenant-root.seaweedfs.objectstorage.k8s.io' },
    status: { bucketReady },
  }),
  object(BucketAccess, 'tenant-a/photos-app', created(age), {
    spec: { bucketClaimName: 'photos' },
    status: { accessGranted },
  }),
];

describe('bucket-unhealthy', () => {
  it('is quiet about a bucket in service, and one that is being made', () => {
    const young = chain(false, false, false, '1m');
    const waiting = warningEvent(young[0], 'WaitingForBucket', 'backend Bucket "bucket-1" not ready yet');
    expect(findingsOf(bucketUnhealthy, chain(true, true, true))).toEqual([]);
    expect(findingsOf(bucketUnhealthy, [...young, waiting])).toEqual([]);
  });

  it.each([
    ['Bucket bucket-1', chain(false, false, false)],
    ['BucketClaim tenant-a/photos', chain(true, false, false)],
    ['BucketAccess tenant-a/photos-app', chain(true, true, false)],
  ])('heads one incident with %s', (name, objects) => {
    expect(reportOf(objects).incidents).toMatchObject([{ title: expect.stringContaining(name) }]);
  });

  it.each([
    ['1.4.2', /^kubectl .* patch .*"bucketReady":true.* wait .* upgrade --to 1\.5\.4/],
    ['1.5.0', /rollout restart .* wait .* upgrade --to 1\.5\.4/],
    ['1.6.0', /^(?!.*upgrade).*rollout restart/],
  ])('cures a claim that lags behind its bucket on %s', (version, commands) => {
    const [incident] = reportOf([cozystack(version), ...chain(true, false, false)], {
      checks: [bucketUnhealthy],
    }).incidents;
    expect(commandsOf(incident).join(' ')).toMatch(commands);
  });

  it('follows a provisioner that is down', () => {
    const provisioner = pod(
      'tenant-root/provisioner',
      labels({ 'app.kubernetes.io/component': 'objectstorage-provisioner' }),
      crashing('3h'),
    );
    expect(headsOf(reportOf([provisioner, ...chain(false, false, false)]))).toEqual(['pods-failing']);
  });
});
