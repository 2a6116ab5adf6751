import { FAILURE_CHECKS } from '../../facts/releases/failure.js';
import { lacksDataStore } from '../../facts/tenant-clusters/tenant-cluster.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { enableEtcd } from '../../remedies/tenant-clusters/etcd.js';
import { conditionOf } from '../../resources/conditions.js';
import { inventoryOf } from '../../resources/inventory.js';
import { Namespace } from '../../resources/kinds/core.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import {
  CapiCluster,
  DataStore,
  KamajiControlPlane,
  MachineDeployment,
  ROOT_TENANT,
  TenantControlPlane,
} from '../../resources/kinds/tenant-clusters.js';
import { Job } from '../../resources/kinds/workloads.js';
import { APP_KIND } from '../../resources/labels.js';
import { isDeleting, labelOf, pathOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { count } from '../../support/words.js';
import { symptomsOfNoApiServer } from '../../verdicts/tenant-clusters/etcd-links.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Context, Group, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const ETCD_LABEL = 'namespace.cozystack.io/etcd';

const markerName = ({ spec, metadata }: HelmRelease) => `${spec?.releaseName ?? metadata.name}-awaiting-etcd`;

/** Says how it is known that the chart rendered its marker in place of a cluster, if it did. */
function signOfWaiting(release: HelmRelease, snapshot: Snapshot): string | undefined {
  const { namespace = '', name } = release.metadata;
  const rendered = inventoryOf(release);
  if (rendered.length > 0) {
    return rendered.some(({ kind, name }) => kind === 'ConfigMap' && name === markerName(release))
      ? `The chart rendered ConfigMap ${markerName(release)}, and no control plane or workers.`
      : undefined;
  }
  // Before Cozystack 1.5 a release has no inventory. The tenant's chart writes this label from the value that decides.
  const isWaiting =
    labelOf(snapshot.get(Namespace, undefined, namespace), ETCD_LABEL) === '' &&
    conditionOf(release, 'Ready')?.status === 'True' &&
    snapshot.isMissing(KamajiControlPlane, namespace, release.spec?.releaseName ?? name);
  return isWaiting
    ? `Its release is Ready without a control plane, and the namespace's ${ETCD_LABEL} is empty.`
    : undefined;
}

const waitingFor = (namespace: string | undefined, remedy: Verdict['remedy']): Group => ({
  key: `awaiting-etcd/${namespace}`,
  describe: ({ length }) => ({
    title: `${count(length, 'Kubernetes cluster')} wait for an etcd in ${namespace}.`,
    remedy,
  }),
});

function examineRelease(release: HelmRelease, { snapshot, ago, limits }: Context<'waiting'>): Verdict | undefined {
  const sign = signOfWaiting(release, snapshot);
  const since = conditionOf(release, 'Ready')?.lastTransitionTime;
  if (!sign || !since) return undefined;
  const { namespace, name } = release.metadata;
  const remedy = enableEtcd(namespace);
  return {
    severity: 'warning',
    summary: `Kubernetes cluster ${pathOf(release)} has not been created: for ${ago(since)} its tenant has had no etcd.`,
    since,
    grace: limits.waiting,
    evidence: [sign, `Neither ${namespace} nor an ancestor provides a DataStore.`],
    remedy,
    columns: { release: name, waiting: ago(since) },
    group: waitingFor(namespace, remedy),
  };
}

function examinePlane(plane: KamajiControlPlane, context: Context<'waiting'>): Verdict | undefined {
  const { snapshot, age, ago, limits } = context;
  const { namespace, name, creationTimestamp: since } = plane.metadata;
  const store = plane.spec?.dataStoreName;
  // A control plane that exists has lost its store, which is another fault.
  if (!store || !lacksDataStore(store, context) || snapshot.get(TenantControlPlane, namespace, name)) return undefined;
  const etcd = snapshot.get(HelmRelease, store, 'etcd');
  if (etcd && age(since) < limits.waiting) return undefined;
  const remedy = etcd
    ? [step(`See why release ${pathOf(etcd)} has not created DataStore ${store}.`, describe(etcd))]
    : enableEtcd(store);
  return {
    severity: 'warning',
    summary: `Kubernetes cluster ${pathOf(plane)} has not been created: for ${ago(since)} it has waited for the etcd of ${store}.`,
    since,
    grace: limits.waiting,
    evidence: [
      `Its control plane names DataStore ${store}, which does not exist.`,
      snapshot.isMissing(HelmRelease, store, 'etcd') &&
        `${store} has no etcd release, so etcd is turned off for that tenant.`,
    ],
    remedy,
    causes: [findingsOn(etcd)],
    symptoms: [
      ...symptomsOfNoApiServer(plane, snapshot),
      findingsOn(CapiCluster.ref(namespace, name), 'cluster-api-unhealthy'),
      findingsOn(HelmRelease.ref(namespace, name), ...FAILURE_CHECKS),
      findingsOn(Job.ref(namespace, `${name}-bootstrap-token-tenant`)),
    ],
    columns: { release: name, waiting: ago(since) },
    group: waitingFor(store, remedy),
  };
}

export const clusterAwaitingEtcd = defineCheck<HelmRelease | KamajiControlPlane, 'waiting'>({
  id: 'cluster-awaiting-etcd',
  area: 'cluster',
  title: 'A tenant cluster was not created: no etcd',
  explanation: {
    detects:
      'A Kubernetes application whose chart rendered the ConfigMap <release>-awaiting-etcd in place of a cluster, or a KamajiControlPlane that names a DataStore which does not exist.',
    why: "Neither the tenant nor an ancestor has etcd. Cozystack names the root tenant's etcd even when that is turned off. There is no control plane and no worker, and nothing says why.",
    lookAlikes: 'A new tenant whose etcd is on its way; the release picks it up within minutes.',
    remedy: 'Set etcd: true on the tenant or on an ancestor.',
    never:
      'Do not set etcd: false again while a cluster uses it: since Cozystack 1.6 a hook then deletes the data volumes. Recreating the application changes nothing.',
  },
  examines: [need(HelmRelease), need(KamajiControlPlane)],
  requires: [need(Namespace)],
  consults: [
    need(DataStore),
    need(TenantControlPlane),
    need(MachineDeployment),
    need(HelmRelease, { namespace: ROOT_TENANT, name: 'etcd' }),
  ],
  thresholds: { waiting: { default: '10m', meaning: 'How long a cluster may wait for etcd.' } },
  subjects: ({ snapshot }) =>
    [
      ...snapshot.all(HelmRelease).filter((release) => labelOf(release, APP_KIND) === 'Kubernetes'),
      ...snapshot.all(KamajiControlPlane),
    ].filter((subject) => !isDeleting(subject)),
  examine: (subject, context) =>
    HelmRelease.is(subject) ? examineRelease(subject, context) : examinePlane(subject, context),
});
