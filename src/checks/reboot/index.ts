import type { RebootCheck } from '../reboot-check.js';
import { rebootBudget } from './reboot-budget.js';
import { rebootControlPlane } from './reboot-control-plane.js';
import { rebootDatabasePrimary } from './reboot-database-primary.js';
import { rebootEtcdQuorum } from './reboot-etcd-quorum.js';
import { rebootMembers } from './reboot-members.js';
import { rebootOtherNode } from './reboot-other-node.js';
import { rebootOvnQuorum } from './reboot-ovn-quorum.js';
import { rebootPodStranded } from './reboot-pod-stranded.js';
import { rebootReplicas } from './reboot-replicas.js';
import { rebootVmCannotMigrate } from './reboot-vm-cannot-migrate.js';
import { rebootVmNoRoom } from './reboot-vm-no-room.js';

/** What `cozy doctor node NAME --can-reboot` asks. */
export const REBOOT_CHECKS: readonly RebootCheck[] = [
  rebootControlPlane,
  rebootEtcdQuorum,
  rebootOvnQuorum,
  rebootReplicas,
  rebootOtherNode,
  rebootVmCannotMigrate,
  rebootVmNoRoom,
  rebootDatabasePrimary,
  rebootMembers,
  rebootPodStranded,
  rebootBudget,
];
