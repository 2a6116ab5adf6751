import { PLATFORM_ORIGIN } from '../../../facts/releases/values-origin.js';
import { missingSnapshotTarget, SNAPSHOT_TARGET_NEEDS } from '../../../facts/upgrade/etcd-snapshot.js';
import { stampOf } from '../../../facts/upgrade/path.js';
import { applicationName, applications, every, isKept, named, platformValue } from '../../../facts/upgrade/subjects.js';
import { overcommitments } from '../../../facts/upgrade/tenant-quotas.js';
import { describe } from '../../../remedies/reads.js';
import { setValues } from '../../../remedies/releases/values.js';
import { disruptive, step } from '../../../remedies/step.js';
import { keepStep } from '../../../remedies/upgrade/keep.js';
import { PersistentVolumeClaim } from '../../../resources/kinds/storage.js';
import { PostgresCluster } from '../../../resources/kinds/services.js';
import { KubeadmConfigTemplate, LegacyEtcdCluster } from '../../../resources/kinds/upgrade.js';
import { RELEASE_NAME } from '../../../resources/labels.js';
import { annotationOf, labelOf, nameOf, pathOf } from '../../../resources/object.js';
import { isAtLeast } from '../../../resources/version.js';
import { STAMP_NEED } from '../../../snapshot/installation.js';
import { listOf } from '../../../support/words.js';
import { findingsOn } from '../../../verdicts/verdict.js';
import { hazard } from '../../hazard.js';

const REPAIR_BACKUPS = "Repair the platform's backup storage before the upgrade";
// The 4.31 chart named claims after the release `<name>-system`, and added "seaweedfs" where that name lacked it,
// cut short if the whole was too long.
const RENAMED_CLAIM = /^data1-.+-system-.*volume-/;

export const TO_1_6 = [
  hazard({
    id: 'upgrade-etcd-no-backup-target',
    title: 'Migration 50 cannot snapshot etcd',
    steps: ['1.6.0'],
    severity: 'critical',
    detects:
      "an etcd.aenix.io EtcdCluster exists, and the platform's backup bucket is not ready, or backups go to external S3 and the strategy cozy-default-etcd is missing.",
    consequence:
      'Migration 50 snapshots each etcd before it hands it to the new operator. With nowhere to put the snapshot, it halts the upgrade.',
    lookAlikes:
      "With the platform's own bucket the strategy is not needed, and is often absent on 1.5. A bucket that is not found under its default name is a warning, and so is an upgrade that is set to skip the snapshot.",
    first: `${REPAIR_BACKUPS}: Bucket tenant-root/cozy-backups, the SeaweedFS behind it, and backupstrategy-controller.`,
    never: 'Do not skip the snapshot to get past it: a failed adoption cannot be undone.',
    on: every(LegacyEtcdCluster),
    requires: SNAPSHOT_TARGET_NEEDS,
    find(etcd, { snapshot }) {
      const missing = missingSnapshotTarget(snapshot);
      const repair =
        missing && step(`${REPAIR_BACKUPS}, starting with ${nameOf(missing.culprit)}.`, describe(missing.culprit));
      if (platformValue(snapshot, ({ migrations }) => migrations?.etcdAdoptSkipBackup)) {
        return {
          severity: 'warning',
          summary: `Migration 50 will adopt ${nameOf(etcd)} without a snapshot, because migrations.etcdAdoptSkipBackup is set.`,
          remedy: [
            repair,
            disruptive(
              'Have migration 50 take its snapshot of etcd. The edit starts an upgrade of the platform release.',
              setValues(PLATFORM_ORIGIN, { migrations: { etcdAdoptSkipBackup: false } }),
              { onlyIf: "the platform's backup storage works" },
            ),
          ],
        };
      }
      return (
        missing && {
          severity: missing.isCertain ? 'critical' : 'warning',
          summary: `Migration 50 ${missing.isCertain ? 'will' : 'may'} halt the upgrade at ${nameOf(etcd)}: ${missing.why}.`,
          causes: [findingsOn(missing.culprit)],
          remedy: [repair],
        }
      );
    },
  }),
  hazard({
    id: 'upgrade-seaweedfs-renamed-volumes',
    title: 'SeaweedFS claims have the names of 1.5.0-1.5.3',
    steps: ['1.5.4', '1.6.0'],
    severity: 'critical',
    detects: 'a claim is named data1-<name>-system-…volume-…, as Cozystack 1.5.0 to 1.5.3 named those of SeaweedFS.',
    consequence: 'The SeaweedFS chart returns to its old names, and refuses to render while such a claim exists.',
    lookAlikes: 'Claims named data1-seaweedfs-volume-… are adopted in place.',
    first: 'Follow docs/operations/seaweedfs-431-rename-recovery.md in the Cozystack repository.',
    risk: 'disruptive',
    never: 'Do not delete a set of claims on a guess: where both names exist, either may hold the data.',
    on: every(PersistentVolumeClaim),
    find: (claim) =>
      RENAMED_CLAIM.test(claim.metadata.name) && {
        summary: `Claim ${pathOf(claim)} has a name that the new SeaweedFS chart refuses to render over.`,
      },
  }),
  hazard({
    id: 'upgrade-seaweedfs-database-unprotected',
    title: "SeaweedFS's metadata database can be pruned",
    steps: ['1.5.4', '1.6.0'],
    severity: 'critical',
    detects: 'Postgres cluster seaweedfs-db belongs to a release named <name>-system, and Helm is not told to keep it.',
    consequence:
      'From 1.5 that release no longer renders the database. If it reconciles before the migration hands the database over, Helm deletes the index of every S3 object.',
    lookAlikes: 'A database that belongs to release <name>-db is safe, with or without the annotation.',
    first: 'Annotate the database with helm.sh/resource-policy=keep. The migration still hands it over.',
    never: 'Do not reconcile or edit the <name>-system release before then.',
    on: named(PostgresCluster, { name: 'seaweedfs-db' }),
    find(database, { version, upgradeTo }) {
      // On 1.4 that release still renders the database, and 1.5.4 is the way that keeps it.
      if (version && upgradeTo && !isAtLeast(version, '1.5') && !isAtLeast(upgradeTo, '1.6')) return undefined;
      const owner = annotationOf(database, 'meta.helm.sh/release-name') ?? labelOf(database, RELEASE_NAME);
      return (
        owner?.endsWith('-system') &&
        !isKept(database) && {
          summary: `SeaweedFS's database ${pathOf(database)} belongs to release ${owner}, which can prune it.`,
          evidence: [`Do not reconcile ${owner} until the database has helm.sh/resource-policy=keep.`],
          remedy: [keepStep(database)],
        }
      );
    },
  }),
  hazard({
    id: 'upgrade-kubeadm-template-unprotected',
    title: "Workers' bootstrap templates will be pruned",
    steps: ['1.6.0'],
    severity: 'warning',
    detects: 'the migration stamp is 46, and a KubeadmConfigTemplate that Helm manages is not marked to be kept.',
    consequence:
      'From stamp 46 the migration that protects these templates is skipped. Helm deletes them while the old workers still need them.',
    lookAlikes: 'From stamp 45 or lower that migration runs. Cozystack 1.5.4 normally sets the annotation itself.',
    first: 'Annotate the template with helm.sh/resource-policy=keep.',
    never: 'Do not lower the stamp to run the migration again.',
    on: every(KubeadmConfigTemplate),
    requires: [STAMP_NEED],
    find: (template, { snapshot }) =>
      stampOf(snapshot) === 46 &&
      labelOf(template, 'app.kubernetes.io/managed-by') === 'Helm' &&
      !isKept(template) && {
        summary: `${nameOf(template)} lacks helm.sh/resource-policy=keep, so 1.6 prunes it while workers roll over.`,
        remedy: [keepStep(template)],
      },
  }),
  hazard({
    id: 'upgrade-tenant-kubernetes-too-old',
    title: 'Tenant Kubernetes v1.30 is dropped',
    steps: ['1.6.0'],
    severity: 'warning',
    detects: 'a Kubernetes application has version: v1.30.',
    consequence:
      'Migration 46 raises it to v1.31. If Git or another tool writes v1.30 back, the chart refuses to render.',
    lookAlikes: 'An application that only the dashboard or kubectl manages stays on v1.31 after the migration.',
    first: 'Set version to v1.31 at its source, such as Git. This upgrades the tenant cluster.',
    risk: 'disruptive',
    never: 'Do not change only the live object of an application that Git manages.',
    on: applications('Kubernetes'),
    find: (release) =>
      /^v?1\.30(\.|$)/.test(String(release.spec?.values?.version)) && {
        summary: `${applicationName(release)} asks for v1.30, which Cozystack 1.6 refuses to render.`,
      },
  }),
  hazard({
    id: 'upgrade-etcd-backups-stop',
    title: "The Etcd module's own backups stop",
    steps: ['1.6.0'],
    severity: 'warning',
    detects: 'an Etcd module has backup.enabled: true.',
    consequence: 'Cozystack 1.6 removes the backup values of the Etcd module, so no more snapshots are taken.',
    lookAlikes: 'Backups through a BackupClass go on.',
    first: 'Move its backups to a BackupClass with the Etcd strategy, and see one succeed.',
    never: 'Do not delete the old snapshots before a new one has been restored.',
    on: applications('Etcd'),
    find: (release) =>
      release.spec?.values?.backup?.enabled && {
        summary: `${applicationName(release)} relies on backup.enabled, so its backups stop in 1.6.`,
      },
  }),
  hazard({
    id: 'upgrade-tenant-quota-overcommitted',
    title: "Child tenants' quotas exceed their parent's",
    steps: ['1.6.0'],
    severity: 'warning',
    detects: "the resourceQuotas of a tenant's descendants add up to more than its own.",
    consequence:
      "From 1.6 a tenant's quota is the budget of its whole subtree. What the children reserve is taken from the parent, whose new pods are then refused.",
    lookAlikes: 'A resource that the parent does not limit stays free.',
    first: "Raise the parent's resourceQuotas, or lower its children's.",
    never: 'Do not lower a quota below what that tenant uses.',
    on: applications('Tenant'),
    find(tenant, { snapshot }) {
      const excesses = overcommitments(snapshot, tenant);
      const detail = listOf(excesses.map(({ resource }) => resource));
      return (
        excesses.length > 0 && {
          summary: `The children of ${applicationName(tenant)} reserve more ${detail} than its quota, which binds from 1.6.`,
          evidence: excesses.map(({ fact }) => fact),
          detail,
        }
      );
    },
  }),
  hazard({
    id: 'upgrade-workers-replaced',
    title: 'Tenant Kubernetes workers are replaced by Talos',
    steps: ['1.6.0'],
    severity: 'info',
    detects: 'a Kubernetes application exists.',
    consequence: 'Every worker is replaced by a Talos one. Its disk is provisioned anew, and images are pulled again.',
    lookAlikes: 'This is expected, and no fault.',
    first: 'Plan a maintenance window, and tell the tenants.',
    never: 'Do not count on data that lives only on a worker.',
    on: applications('Kubernetes'),
    find: (release) => ({ summary: `All workers of ${applicationName(release)} will be replaced by Talos ones.` }),
  }),
];
