import { step } from '../../remedies/step.js';
import { byCondition } from '../../resources/health.js';
import { CILIUM_POLICY_KINDS } from '../../resources/kinds/cilium.js';
import { labelOf, nameOf, pathOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { statusCheck } from '../status.js';

/** A tenant's SecurityGroup is stored as a policy of the same name. */
const isSecurityGroup = (policy: KubeObject) => labelOf(policy, 'sdn.cozystack.io/securitygroup') === 'true';

export const networkPolicyUnhealthy = statusCheck({
  id: 'network-policy-unhealthy',
  area: 'cluster',
  title: 'Cilium rejects a network policy',
  explanation: {
    detects: 'A CiliumNetworkPolicy or CiliumClusterwideNetworkPolicy with Valid=False.',
    why: 'Its rules are not applied, so traffic that it should allow is dropped, and traffic that it should deny passes.',
    lookAlikes: 'A policy without a status, which Cilium has not judged.',
    remedy: 'Correct the rule that the message names.',
    never: "Do not delete a tenant's other policies to let traffic through: they keep tenants apart.",
  },
  kinds: CILIUM_POLICY_KINDS,
  severity: 'warning',
  grace: '1m',
  health(policy) {
    const health = byCondition(policy, 'Valid');
    return health.state === 'broken' ? { ...health, means: 'is not applied' } : health;
  },
  cure: (policy) => {
    const origin = isSecurityGroup(policy)
      ? `SecurityGroup ${pathOf(policy)}`
      : `the chart or manifest of ${nameOf(policy)}`;
    return [step(`Correct the rule that Cilium rejects in ${origin}.`)];
  },
  adds: (policy) => ({ isTenantsMove: isSecurityGroup(policy) }),
});
