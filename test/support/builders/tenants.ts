import { isReady } from '../../../src/resources/conditions.js';
import { WorkloadMonitor } from '../../../src/resources/kinds/cozystack.js';
import { APP_KIND, APP_NAME } from '../../../src/resources/labels.js';
import { APPS_VERSION } from '../../../src/resources/tenant-applications.js';
import { labels, object } from './object.js';
import type { Raw } from './object.js';
import { pod } from './workloads.js';

/** What cozystack-api makes of an application's release: its values, and two of its conditions. */
export function applicationFor({ metadata, spec, status }: Raw): Raw {
  const { labels, namespace, uid, creationTimestamp, deletionTimestamp } = metadata;
  const conditions = (status?.conditions ?? []).filter(({ type }) => type === 'Ready' || type === 'Released');
  return {
    apiVersion: APPS_VERSION,
    kind: labels[APP_KIND],
    metadata: { name: labels[APP_NAME], namespace, uid, creationTimestamp, deletionTimestamp },
    spec: spec?.values,
    status: { version: status?.lastAttemptedRevision, conditions },
  };
}

export const applicationsAmong = (objects: Raw[]): Raw[] =>
  objects.filter(({ kind, metadata }) => kind === 'HelmRelease' && metadata.labels?.[APP_KIND]).map(applicationFor);

const grant = (verbs: string, group: string, resources: string) => ({
  apiGroups: [group],
  resources: resources.split(' '),
  verbs: verbs.split(' '),
});
const READ = 'get list watch';
const CORE = 'pods services persistentvolumes endpoints events';

const view = [
  grant(READ, '', `${CORE} resourcequotas`),
  grant(READ, 'discovery.k8s.io', 'endpointslices'),
  grant(READ, 'networking.k8s.io', 'ingresses'),
  grant(READ, 'apps.cozystack.io', '*'),
  grant(READ, 'cozystack.io', 'workloadmonitors workloads'),
  grant(READ, 'backups.cozystack.io', 'plans backupjobs restorejobs backups backupclasses'),
];
const use = [...view, grant(READ, 'core.cozystack.io', 'tenantmodules tenantsecrets')];
const admin = [
  ...use,
  grant('delete', '', CORE),
  grant('get list', 'kubevirt.io', 'virtualmachines'),
  grant('create update patch delete', 'apps.cozystack.io', 'postgreses redises vmdisks vminstances'),
  grant('create update patch delete', 'backups.cozystack.io', 'plans backupjobs restorejobs'),
];
const superAdmin = [...admin, grant('*', 'kubevirt.io', 'virtualmachines'), grant('*', 'apps.cozystack.io', '*')];

const account = [
  ...use.filter(({ apiGroups }) => !apiGroups.includes('backups.cozystack.io')),
  grant('*', 'apps.cozystack.io', '*'),
];

/** What Cozystack 1.4 to 1.6 lets each level of tenant, and its ServiceAccount, do in its namespace, as far as the doctor could touch it. */
export const TENANT_ROLES = { view, use, account, admin, 'super-admin': superAdmin };
export type TenantRole = keyof typeof TENANT_ROLES;

export const mayList = (role: TenantRole, group: string, plural: string): boolean =>
  TENANT_ROLES[role].some(
    ({ apiGroups, resources, verbs }) =>
      apiGroups.includes(group) && verbs.includes('list') && (resources.includes(plural) || resources.includes('*')),
  );

/** A workload of an application: its monitor, which wants every pod Ready, and a pod for each patch. */
export function monitored(release: Raw, ...podPatches: Raw[]): Raw[] {
  const { namespace, name, labels: owner } = release.metadata;
  const pods = podPatches.map((patch, index) =>
    pod(`${namespace}/${name}-${index}`, labels({ ...owner, app: name }), patch),
  );
  const replicas = Math.max(1, pods.length);
  const monitor = object(WorkloadMonitor, `${namespace}/${name}`, labels(owner), {
    spec: { selector: { app: name }, replicas, minReplicas: replicas },
    status: { operational: pods.filter((one) => isReady(one as never)).length >= replicas },
  });
  return [release, monitor, ...pods];
}
