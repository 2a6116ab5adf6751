import { applicationName, applications } from '../../../facts/upgrade/subjects.js';
import { ADMISSION_PLUGINS_FLAG } from '../../../resources/kinds/values.js';
import { labelledApplication } from '../../../resources/labels.js';
import { listOf } from '../../../support/words.js';
import { hazard } from '../../hazard.js';

const LONGEST_RELEASE_NAME = 53;
const DEFAULT_POOL = 'md0';

export const TO_1_7_KUBERNETES = [
  hazard({
    id: 'upgrade-pool-name-too-long',
    title: "A worker pool's name is too long to adopt",
    steps: ['1.7.0'],
    severity: 'warning',
    detects: `kubernetes-nodes-<cluster>-<pool> would be longer than ${LONGEST_RELEASE_NAME} characters.`,
    consequence:
      'Migration 56 gives each pool a release of that name. A pool that cannot have one keeps running, but nothing manages it.',
    lookAlikes: `A cluster without nodeGroups has the one pool ${DEFAULT_POOL}.`,
    first: 'Add a pool with a shorter name, move the workloads to it, and remove the old one.',
    risk: 'disruptive',
    never: 'Do not rename a pool in one edit: all its workers are deleted at once.',
    on: applications('Kubernetes'),
    find(release) {
      const pools = Object.keys(release.spec?.values?.nodeGroups ?? {});
      const releaseName = (pool: string) => `kubernetes-nodes-${labelledApplication(release)?.name}-${pool}`;
      const long = (pools.length > 0 ? pools : [DEFAULT_POOL]).filter(
        (pool) => releaseName(pool).length > LONGEST_RELEASE_NAME,
      );
      return (
        long.length > 0 && {
          summary: `1.7 will not adopt pool ${listOf(long, 2)} of ${applicationName(release)}: the release name would be too long.`,
          evidence: long
            .map(releaseName)
            .map((name) => `${name} has ${name.length} characters; the limit is ${LONGEST_RELEASE_NAME}.`),
          detail: listOf(long, 2),
        }
      );
    },
  }),
  hazard({
    id: 'upgrade-flux-addon-removed',
    title: 'The Flux add-on of tenant clusters is removed',
    steps: ['1.7.0'],
    severity: 'warning',
    detects: 'a Kubernetes application has addons.fluxcd.enabled: true.',
    consequence: 'Flux keeps running inside the tenant cluster, but Cozystack no longer updates or removes it.',
    lookAlikes: 'A Flux that the tenant installed is not affected.',
    first: 'Tell the tenant to take over the releases flux-operator and flux-instance after the upgrade.',
    never: 'Do not turn the add-on off beforehand if the tenant uses it: that uninstalls Flux.',
    on: applications('Kubernetes'),
    find: (release) =>
      release.spec?.values?.addons?.fluxcd?.enabled && {
        summary: `${applicationName(release)} uses addons.fluxcd, which 1.7 removes, leaving its Flux orphaned.`,
      },
  }),
  hazard({
    id: 'upgrade-admission-plugins-gap',
    title: 'Custom admission plugins are off for a while',
    steps: ['1.7.0'],
    severity: 'warning',
    detects: `a Kubernetes application has ${ADMISSION_PLUGINS_FLAG} in controlPlane.apiServer.extraArgs.`,
    consequence:
      "Between the upgrade of Kamaji and that of the tenant's release, its API server runs Kamaji's default plugins, without NodeRestriction.",
    lookAlikes: 'Other extraArgs are kept.',
    first: 'Plan a window in which the tenant can do without those plugins.',
    never: 'Do not roll Kamaji back afterwards.',
    on: applications('Kubernetes'),
    find: (release) =>
      release.spec?.values?.controlPlane?.apiServer?.extraArgs?.includes(ADMISSION_PLUGINS_FLAG) && {
        summary: `${applicationName(release)} sets ${ADMISSION_PLUGINS_FLAG}, which is ignored during part of the upgrade.`,
      },
  }),
];
