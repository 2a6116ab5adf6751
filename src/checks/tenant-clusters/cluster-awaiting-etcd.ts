import { step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { conditionOf } from '../../resources/conditions.js';
import { inventoryOf } from '../../resources/inventory.js';
import { ConfigMap } from '../../resources/kinds/core.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { APP_KIND, isTenantNamespace } from '../../resources/labels.js';
import { isDeleting, labelOf, pathOf } from '../../resources/object.js';
import { tenantOf } from '../../resources/tenants.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { kubectl } from '../../support/shell.js';
import { count } from '../../support/words.js';
import { defineCheck } from '../check.js';

const markerName = ({ spec, metadata }: HelmRelease) => `${spec?.releaseName ?? metadata.name}-awaiting-etcd`;
const markerOf = (release: HelmRelease, snapshot: Snapshot) =>
  snapshot.get(ConfigMap, release.metadata.namespace, markerName(release));

function waitingSince(release: HelmRelease, snapshot: Snapshot): string | undefined {
  const marker = markerOf(release, snapshot);
  if (marker) return isDeleting(marker) ? undefined : marker.metadata.creationTimestamp;
  const isRendered = inventoryOf(release).some(
    ({ kind, name }) => kind === 'ConfigMap' && name === markerName(release),
  );
  return isRendered ? conditionOf(release, 'Ready')?.lastTransitionTime : undefined;
}

function enableEtcd(namespace: string | undefined): Step {
  const description =
    'Give the tenant an etcd, or set the same on an ancestor to share one. The cluster is then created by itself.';
  if (!isTenantNamespace(namespace)) return step(description);
  const tenant = tenantOf(namespace);
  const patch = { spec: { etcd: true } };
  return step(
    description,
    kubectl`-n ${tenant.namespace} patch tenants.apps.cozystack.io ${tenant.name} --type=merge -p ${patch}`,
  );
}

export const clusterAwaitingEtcd = defineCheck({
  id: 'cluster-awaiting-etcd',
  area: 'cluster',
  title: 'A tenant cluster was not created: no etcd',
  explanation: {
    detects:
      'A Kubernetes application whose chart rendered the ConfigMap <release>-awaiting-etcd in place of a cluster.',
    why: 'Neither the tenant nor an ancestor has etcd. The release reads Ready, yet there is no control plane and no worker.',
    lookAlikes: 'A new tenant whose etcd is on its way; the release picks it up within minutes.',
    remedy: 'Set etcd: true on the tenant or on an ancestor.',
    never:
      'Do not set etcd: false again while a cluster uses it: since Cozystack 1.6 a hook then deletes the data volumes. Recreating the application changes nothing.',
  },
  examines: [need(HelmRelease)],
  requires: [need(ConfigMap, { labels: 'app.kubernetes.io/name=kubernetes' })],
  thresholds: { waiting: { default: '10m', meaning: 'How long a cluster may wait for etcd.' } },
  subjects: ({ snapshot }) =>
    snapshot
      .all(HelmRelease)
      .filter((release) => labelOf(release, APP_KIND) === 'Kubernetes' || markerOf(release, snapshot)),
  examine(release, { snapshot, age, ago, limits }) {
    const since = waitingSince(release, snapshot);
    if (!since || isDeleting(release) || age(since) < limits.waiting) return undefined;
    const { namespace, name } = release.metadata;
    const remedy = [enableEtcd(namespace)];
    return {
      severity: 'warning',
      summary: `Kubernetes cluster ${pathOf(release)} has not been created: for ${ago(since)} its tenant has had no etcd.`,
      evidence: [
        `The chart rendered ConfigMap ${markerName(release)}, and no control plane or workers.`,
        `Neither ${namespace} nor an ancestor provides a DataStore.`,
      ],
      remedy,
      columns: { release: name, waiting: ago(since) },
      group: {
        key: `awaiting-etcd/${namespace}`,
        describe: ({ length }) => ({
          title: `${count(length, 'Kubernetes cluster')} of ${namespace} wait for an etcd.`,
          remedy,
        }),
      },
    };
  },
});
