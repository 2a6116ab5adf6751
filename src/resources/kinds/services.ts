import type { Kind } from '../kind.js';
import { Certificate } from './certificates.js';
import { LinstorCluster } from './linstor.js';
import { PostgresCluster } from './postgres.js';
import {
  CapiCluster,
  EtcdCluster,
  Machine,
  MachineDeployment,
  MachineSet,
  TenantControlPlane,
} from './tenant-clusters.js';

export { PostgresCluster };

/** The operator objects of databases, tenant clusters, certificates and storage. A release may wait on any of them. */
export const SERVICE_KINDS: readonly Kind[] = [
  PostgresCluster,
  EtcdCluster,
  CapiCluster,
  TenantControlPlane,
  MachineDeployment,
  MachineSet,
  Machine,
  Certificate,
  LinstorCluster,
];
