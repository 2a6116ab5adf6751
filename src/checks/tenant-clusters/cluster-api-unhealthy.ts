import { logAbout } from '../../facts/controllers/controller.js';
import { CLUSTER_API, KAMAJI_PROVIDER } from '../../facts/controllers/data-controllers.js';
import { clusterApiHealthOf } from '../../facts/tenant-clusters/cluster-api-health.js';
import { nodeGroupsOf } from '../../facts/tenant-clusters/tenant-cluster.js';
import { readLogAbout } from '../../remedies/controllers/controller-log.js';
import { deleteMachine } from '../../remedies/tenant-clusters/workers.js';
import {
  CapiCluster,
  DataStore,
  KamajiControlPlane,
  Machine,
  MachineDeployment,
  MachineHealthCheck,
  TenantControlPlane,
} from '../../resources/kinds/tenant-clusters.js';
import type { KubeObject } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { statusCheck } from '../status.js';

export const clusterApiUnhealthy = statusCheck<KubeObject>({
  id: 'cluster-api-unhealthy',
  area: 'cluster',
  title: 'Cluster API reports a tenant cluster broken',
  explanation: {
    detects:
      'A Cluster that has failed or stays unready, a KamajiControlPlane that its provider cannot apply, a failed Machine, and a MachineHealthCheck with unhealthy Machines whose node group was not read.',
    why: 'The cluster is not created, or takes no change of version or size, and its release does not say so.',
    lookAlikes:
      'A new or paused cluster, and one whose control plane sleeps. A control plane that is down and workers that are missing have checks of their own.',
    remedy: 'Fix what the message names. The controllers retry, except for a failed Machine, which must be replaced.',
    never: 'Do not delete the Cluster or its KamajiControlPlane: the workers and their disks go with it.',
  },
  kinds: [CapiCluster, KamajiControlPlane, Machine, MachineHealthCheck],
  health: clusterApiHealthOf,
  severity: 'warning',
  grace: '10m',
  controller: CLUSTER_API,
  cure: (object) => [
    KamajiControlPlane.is(object) && readLogAbout(object, KAMAJI_PROVIDER),
    Machine.is(object) && deleteMachine(object, 'what made it fail is fixed'),
  ],
  adds(object, _, { snapshot }) {
    const { namespace, name } = object.metadata;
    if (KamajiControlPlane.is(object)) return { logs: [logAbout(object, KAMAJI_PROVIDER)] };
    if (!CapiCluster.is(object)) return { causes: [findingsOn(object, 'cluster-workers-missing')] };
    return {
      causes: [KamajiControlPlane, TenantControlPlane].map((kind) => findingsOn(kind.ref(namespace, name))),
      symptoms: nodeGroupsOf(snapshot, object).map((group) => findingsOn(group, 'cluster-workers-missing')),
    };
  },
  consults: [need(TenantControlPlane), need(DataStore), need(MachineDeployment)],
});
