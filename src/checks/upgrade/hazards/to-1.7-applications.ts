import { applicationName, applications, every } from '../../../facts/upgrade/subjects.js';
import { deleteObject } from '../../../remedies/changes.js';
import { step } from '../../../remedies/step.js';
import { FoundationDBCluster, OpenSearchCluster } from '../../../resources/kinds/applications.js';
import type { HelmRelease } from '../../../resources/kinds/helm-release.js';
import { Job } from '../../../resources/kinds/workloads.js';
import { APP_KIND } from '../../../resources/labels.js';
import { labelOf, pathOf } from '../../../resources/object.js';
import { isAtLeast, parseVersion } from '../../../resources/version.js';
import { need } from '../../../snapshot/needs.js';
import { listOf } from '../../../support/words.js';
import { findingsOn } from '../../../verdicts/verdict.js';
import { hazard } from '../../hazard.js';

const UPGRADED = 'the upgrade to 1.7 has finished';

const FOUNDATIONDB_PINS = new Map([
  ['7.3', '7.3.63'],
  ['7.4', '7.4.1'],
]);

const runningVersionOf = (cluster: FoundationDBCluster) =>
  parseVersion(cluster.status?.runningVersion ?? cluster.spec?.version);

function tlsChangeOf(release: HelmRelease): string | undefined {
  const { external, tls } = release.spec?.values ?? {};
  if (!external) return undefined;
  if (labelOf(release, APP_KIND) === 'Postgres')
    return tls?.required === undefined ? 'refuses plaintext sessions (tls.required is unset)' : undefined;
  return tls?.issuer ? undefined : 'gets a new CA (tls.issuer is unset)';
}

function restartOf(release: HelmRelease): string {
  const kind = labelOf(release, APP_KIND);
  if (kind === 'Kubernetes') return 'rolls its control plane and workers';
  if (kind === 'Kafka') return 'rolls and moves to KRaft';
  return kind === 'Postgres' && release.spec?.values?.replicas === 1
    ? 'is briefly down (one instance)'
    : 'rolls its pods';
}

export const TO_1_7_APPLICATIONS = [
  hazard({
    id: 'upgrade-foundationdb-unsupported',
    title: 'FoundationDB 7.1 cannot be managed afterwards',
    steps: ['1.7.0'],
    severity: 'critical',
    detects: 'a FoundationDB cluster runs 7.1, or another line before 7.3.',
    consequence: 'The operator of 1.7 has no client for it, so it can neither manage nor upgrade the cluster.',
    lookAlikes: 'What counts is the running version: a move to 7.3 must have finished.',
    first: "Back it up, set cluster.version to 7.3.63 in the application's values, and wait until that version runs.",
    risk: 'disruptive',
    never: 'Do not leave it for after the upgrade: there is then no route but to copy the data out.',
    on: every(FoundationDBCluster),
    find(cluster) {
      const running = runningVersionOf(cluster);
      return (
        running &&
        !isAtLeast(running, '7.3') && {
          summary: `FoundationDB ${pathOf(cluster)} runs ${running.text}, which Cozystack 1.7 can neither manage nor upgrade.`,
          detail: running.text,
        }
      );
    },
  }),
  hazard({
    id: 'upgrade-foundationdb-downgrade',
    title: 'FoundationDB will be moved to an older patch',
    steps: ['1.7.0'],
    severity: 'warning',
    detects: `a FoundationDB cluster runs a later patch than 1.7.0 pins for its line (${listOf([...FOUNDATIONDB_PINS.values()])}).`,
    consequence:
      'From 1.7 an application selects only a line. The platform deploys its pinned patch, even a lower one.',
    lookAlikes: 'A cluster on or below the pin stays or moves up.',
    first: 'Back it up and accept the downgrade, or wait for a Cozystack release with higher pins.',
    never: 'Do not patch the FoundationDBCluster: the next Helm upgrade undoes it.',
    on: every(FoundationDBCluster),
    find(cluster) {
      const running = runningVersionOf(cluster);
      const pin = parseVersion(FOUNDATIONDB_PINS.get(`${running?.major}.${running?.minor}`));
      return (
        running &&
        pin &&
        running.patch > pin.patch && {
          summary: `FoundationDB ${pathOf(cluster)} runs ${running.text}, and Cozystack 1.7.0 downgrades it to ${pin.text}.`,
          detail: `${running.text} to ${pin.text}`,
        }
      );
    },
  }),
  hazard({
    id: 'upgrade-opensearch-job-survives',
    title: "OpenSearch's stuck Job survives the upgrade",
    steps: ['1.7.0'],
    severity: 'warning',
    detects: 'opensearch-securityconfig-host holds. The severity is that of its finding.',
    consequence:
      "Cozystack 1.7 gives the operator the cluster's domain, but the operator does not replace an existing Job.",
    lookAlikes: 'A Job that has completed needs nothing.',
    first: 'Delete the Job. The operator makes a new one.',
    onlyIf: UPGRADED,
    never: 'Do not expect it to help before the operator has the right domain: the Job comes back the same.',
    on: every(OpenSearchCluster),
    requires: [need(Job)],
    asks: ['opensearch-securityconfig-host'],
    find(cluster, run) {
      const { resource: job, severity, evidence } = run.verdictOf('opensearch-securityconfig-host', cluster) ?? {};
      return (
        job && {
          resource: job,
          severity,
          summary: `The stuck security Job of OpenSearch ${pathOf(cluster)} survives the upgrade; delete it afterwards.`,
          evidence,
          causes: [findingsOn(job, 'opensearch-securityconfig-host')],
          remedy: [
            step(`Delete Job ${pathOf(job)}. The operator makes a new one.`, deleteObject(job), { onlyIf: UPGRADED }),
          ],
        }
      );
    },
  }),
  hazard({
    id: 'upgrade-image-override-ignored',
    title: 'Image overrides are no longer read',
    steps: ['1.7.0'],
    severity: 'warning',
    detects: 'an OpenSearch, Kubernetes or KubernetesNodes application sets one of its images values.',
    consequence:
      "From 1.7 the charts use the platform's images. OpenSearch cannot read data written by a newer version than it runs.",
    lookAlikes: 'Empty values are the defaults.',
    first: "Compare each image's version with the chart's. If it is a mirror, mirror the registries on the nodes.",
    never: 'Do not upgrade while an OpenSearch image is newer than the version that the chart selects.',
    on: applications('OpenSearch', 'Kubernetes', 'KubernetesNodes'),
    find(release) {
      const overrides = Object.entries(release.spec?.values?.images ?? {}).filter(([, image]) => image);
      const detail = listOf(overrides.map(([key]) => `images.${key}`));
      return (
        overrides.length > 0 && {
          summary: `${applicationName(release)} sets ${detail}, which 1.7 ignores.`,
          evidence: overrides.map(([key, image]) => `images.${key} is ${image}.`),
          detail,
        }
      );
    },
  }),
  hazard({
    id: 'upgrade-opensearch-version-null',
    title: 'OpenSearch with version: null will not render',
    steps: ['1.7.0'],
    severity: 'warning',
    detects: "an OpenSearch's release stores version: null.",
    consequence: 'From 1.7 the chart fails on null instead of falling back to v2. The apps API still shows v2.',
    lookAlikes: 'An absent version is fine.',
    first: "Set version in the application's values to the line that runs; null has meant v2.",
    risk: 'disruptive',
    never: 'Do not pick another line than the one that runs.',
    on: applications('OpenSearch'),
    find: (release) =>
      release.spec?.values?.version === null && {
        summary: `${applicationName(release)} stores version: null, so it fails to render in 1.7.`,
      },
  }),
  hazard({
    id: 'upgrade-external-tls-required',
    title: 'External Postgres and OpenSearch change TLS',
    steps: ['1.7.0'],
    severity: 'warning',
    detects: 'an external Postgres leaves tls.required unset, or an external OpenSearch leaves tls.issuer unset.',
    consequence: 'From 1.7 an external Postgres refuses plaintext, and an external OpenSearch gets a new CA.',
    lookAlikes: 'Internal instances do not change.',
    first:
      "Update the clients. Or opt out in the application's values: tls.required: false for Postgres, tls.issuer: operator for OpenSearch.",
    risk: 'disruptive',
    never: 'Do not leave a Postgres open to plaintext for longer than its clients need.',
    on: applications('Postgres', 'OpenSearch'),
    find(release) {
      const detail = tlsChangeOf(release);
      return detail && { summary: `In 1.7 the external ${applicationName(release)} ${detail}.`, detail };
    },
  }),
  hazard({
    id: 'upgrade-user-passwords-ignored',
    title: 'Passwords in values are no longer read',
    steps: ['1.7.0'],
    severity: 'info',
    detects: 'a Postgres or MariaDB sets a password under users. The doctor keeps only the fact that one is set.',
    consequence: 'The current passwords stay valid, but from 1.7 a password in values is ignored.',
    lookAlikes: 'Generated passwords do not change.',
    first: "Take passwords from the release's credentials Secret.",
    onlyIf: UPGRADED,
    never: 'Do not expect an edit of the value to rotate a password.',
    on: applications('Postgres', 'MariaDB'),
    find: (release) =>
      release.spec?.values?.users?.passwordSet && {
        summary: `${applicationName(release)} sets a user's password in its values, which 1.7 ignores.`,
      },
  }),
  hazard({
    id: 'upgrade-http-cache-frozen',
    title: 'HTTPCache is frozen',
    steps: ['1.7.0'],
    severity: 'info',
    detects: 'an HTTPCache exists.',
    consequence:
      'HTTPCache leaves the catalogue in 1.7. Instances keep running but get no updates, nor security fixes.',
    lookAlikes: 'This is expected, and no fault.',
    first: 'Plan a replacement. The upgrade need not wait for it.',
    never: 'Do not build anything new on it.',
    on: applications('HTTPCache'),
    find: (release) => ({
      summary: `${applicationName(release)} keeps running in 1.7, but is frozen: no more updates.`,
    }),
  }),
  hazard({
    id: 'upgrade-expected-restarts',
    title: 'Applications restart during the upgrade',
    steps: ['1.7.0'],
    severity: 'info',
    detects: 'a Kubernetes, Kafka, Redis or Postgres application exists.',
    consequence:
      'Tenant clusters, Kafka, Redis and Postgres all roll. Kafka moves to KRaft, and a Postgres with one instance is briefly down.',
    lookAlikes: 'This is expected, and no fault.',
    first: 'Plan a maintenance window, and tell the tenants.',
    never: 'Do not edit a Kubernetes application while the migrations run.',
    on: applications('Kubernetes', 'Kafka', 'Redis', 'Postgres'),
    find(release) {
      const detail = restartOf(release);
      return { summary: `${applicationName(release)} ${detail} during the upgrade to 1.7.`, detail };
    },
  }),
];
