import { KUBE_OVN } from '../../facts/network/controllers.js';
import { byCondition, HEALTHY, working } from '../../resources/health.js';
import type { Health } from '../../resources/health.js';
import { Subnet, Vpc } from '../../resources/kinds/kube-ovn.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { statusCheck } from '../status.js';

// Kube-OVN writes no condition on a VPC. It sets `standby` once the router exists.
const vpcHealth = ({ metadata, status }: Vpc): Health =>
  status?.standby
    ? HEALTHY
    : working('kube-ovn-controller has not set it up', metadata.creationTimestamp, { means: 'has no router' });

// The Error condition is never cleared, so only these two tell the present state.
function subnetHealth(subnet: Subnet): Health {
  const validated = byCondition(subnet, 'Validated');
  if (validated.state === 'broken') return { ...validated, means: 'is invalid' };
  return byCondition(subnet, 'Ready', /^Init$/);
}

export const subnetUnhealthy = statusCheck<Subnet | Vpc>({
  id: 'subnet-unhealthy',
  area: 'cluster',
  title: 'A VPC or subnet is not set up',
  explanation: {
    detects: 'A Kube-OVN Subnet that is not valid or not ready, and a Vpc that gets no router.',
    why: 'Pods and VMs on that network get no address and do not start, while the VPC application reads Ready.',
    lookAlikes: 'A new VPC, and an old Error condition on a subnet that is Ready.',
    remedy:
      "Correct what the message names, most often a range that overlaps another, in the VPC application's subnets.",
    never: 'Do not delete a subnet that is in use: its pods and VMs lose their addresses.',
  },
  kinds: [Subnet, Vpc],
  severity: 'warning',
  working: '10m',
  controller: KUBE_OVN,
  health: (network) => (network.kind === Vpc.kind ? vpcHealth(network) : subnetHealth(network)),
  adds: (network) => ({
    causes: [Subnet.is(network) && network.spec?.vpc && findingsOn(Vpc.ref(undefined, network.spec.vpc))],
  }),
});
