import { BucketClaim } from '../../../../src/resources/kinds/applications.js';
import { PersistentVolumeClaim } from '../../../../src/resources/kinds/storage.js';
import { PostgresCluster } from '../../../../src/resources/kinds/services.js';
import {
  EtcdBackupStrategy,
  KubeadmConfigTemplate,
  LegacyEtcdCluster,
} from '../../../../src/resources/kinds/upgrade.js';
import { annotations, labels, object } from '../../../support/builders/object.js';
import { applicationRelease } from '../../../support/builders/releases.js';
import { app, KEEP, platform, stamp } from '../example.js';
import type { Examples } from '../example.js';

const upgrade: [string, string] = ['1.5.1', '1.6.2'];
const etcd = object(LegacyEtcdCluster, 'tenant-root/etcd');
const strategy = object(EtcdBackupStrategy, 'cozy-default-etcd');
const bucket = applicationRelease('tenant-root/bucket-cozy-backups', 'Bucket', 'cozy-backups');
const bucketClaim = (bucketReady) =>
  object(BucketClaim, 'tenant-root/bucket-cozy-backups', { status: { bucketReady } });
const external = platform({ backupStorage: { provisionBucket: false } });
const claim = (name) => object(PersistentVolumeClaim, `tenant-root/${name}`);
const database = (owner, name = 'seaweedfs-db', ...patches) =>
  object(PostgresCluster, `tenant-root/${name}`, annotations({ 'meta.helm.sh/release-name': owner }), ...patches);
const template = (...patches) => object(KubeadmConfigTemplate, 'tenant-a/md0', ...patches);
const BY_HELM = labels({ 'app.kubernetes.io/managed-by': 'Helm' });
const tenant = (parent, name, resourceQuotas = {}) => app('Tenant', { resourceQuotas }, name, parent);
const root = (resourceQuotas) =>
  applicationRelease('tenant-root/tenant-root', 'Tenant', 'tenant-root', { spec: { values: { resourceQuotas } } });

export const TO_1_6: Examples = {
  'upgrade-etcd-no-backup-target': {
    upgrade,
    quiet: [[], [etcd, strategy], [etcd, bucket], [etcd, bucket, bucketClaim(true)], [etcd, external, strategy]],
    found: [
      [[etcd, external, bucket], /^critical(?!.*skip).*halt.*external S3.*cozy-default-etcd/i],
      [[etcd, bucket, bucketClaim(false)], /^critical(?!.*skip).*halt.*is not ready/i],
      [
        [etcd, bucket, platform({ migrations: { etcdAdoptSkipBackup: true } })],
        /^warning.*"etcdAdoptSkipBackup":false/,
      ],
      [[etcd, platform({ migrations: { etcdAdoptSkipBackup: true } })], /^warning.*without a snapshot/],
      [[etcd, platform({ migrations: { etcdAdoptSkipBackup: 'Yes' } })], /^warning.*without a snapshot/],
      [[etcd, platform({ migrations: { etcdAdoptSkipBackup: 1 } })], /^warning.*without a snapshot/],
      [[etcd, platform({ migrations: { etcdAdoptSkipBackup: 'on' } })], /^warning.*may halt.*no Bucket/],
    ],
  },
  'upgrade-seaweedfs-renamed-volumes': {
    upgrade: ['1.5.2', '1.5.4'],
    quiet: [[claim('data1-seaweedfs-volume-0'), claim('data-cache-system-volume-0')]],
    found: [
      [[claim('data1-archive-system-seawe-volume-0')], /^critical/],
      [[claim('data1-seaweedfs-system-volume-0')], /^critical.*seaweedfs-431-rename-recovery/],
      [[claim('data1-store-system-seaweedfs-volume-ssd-1')], /^critical/],
    ],
  },
  'upgrade-seaweedfs-database-unprotected': {
    upgrade,
    quiet: [
      [database('store-db')],
      [database('store-system', 'seaweedfs-db', KEEP)],
      [database('harbor-system', 'db')],
    ],
    found: [
      [[database('store-system')], /^critical.*store-system.*annotate cluster\.postgresql\.cnpg\.io seaweedfs-db/],
    ],
  },
  'upgrade-kubeadm-template-unprotected': {
    upgrade: ['1.5.4', '1.6.0'],
    quiet: [
      [stamp(45), template(BY_HELM)],
      [stamp(46), template(BY_HELM, KEEP)],
      [stamp(46), template()],
    ],
    found: [[[stamp(46), template(BY_HELM)], /^warning.*annotate kubeadmconfigtemplate\S+ md0/]],
  },
  'upgrade-tenant-kubernetes-too-old': {
    upgrade,
    quiet: [[app('Kubernetes', { version: 'v1.31' })], [app('Kubernetes')], [app('Redis', { version: 'v1.30' })]],
    found: [[[app('Kubernetes', { version: 'v1.30' })], /^warning.*v1\.30.*Git/]],
  },
  'upgrade-etcd-backups-stop': {
    upgrade,
    quiet: [[app('Etcd', { backup: { enabled: false } }), app('Postgres', { backup: { enabled: true } })]],
    found: [[[app('Etcd', { backup: { enabled: true } })], /^warning.*BackupClass/]],
  },
  'upgrade-tenant-quota-overcommitted': {
    upgrade,
    quiet: [
      [root({ cpu: '300m' }), tenant('tenant-root', 'a', { cpu: '100m' }), tenant('tenant-root', 'b', { cpu: 0.2 })],
      [root({ cpu: 4 }), tenant('tenant-root', 'a', { memory: '1Ti' })],
      [root({ cpu: 4 }), tenant('tenant-root', 'a', { cpu: 4 }), tenant('tenant-a', 'b', { cpu: 4 })],
    ],
    found: [
      [
        [root({ cpu: 4 }), tenant('tenant-root', 'a', { cpu: 3 }), tenant('tenant-root', 'b', { cpu: '1500m' })],
        /^warning.*cpu: it has 4, against 3 for tenant-a and 1500m for tenant-b\./,
      ],
      [
        [
          tenant('tenant-root', 'a', { memory: '1Gi' }),
          tenant('tenant-a', 'b'),
          tenant('tenant-a-b', 'c', { memory: '2Gi' }),
        ],
        /^warning.*Tenant tenant-root\/a.*2Gi for tenant-a-b-c/,
      ],
    ],
  },
  'upgrade-workers-replaced': {
    upgrade,
    quiet: [[app('KubernetesNodes')]],
    found: [[[app('Kubernetes')], /^info.*Talos/]],
  },
};
