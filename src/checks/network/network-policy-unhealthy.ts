import { step } from '../../remedies/step.js';
import { byCondition } from '../../resources/health.js';
import { CILIUM_POLICY_KINDS } from '../../resources/kinds/cilium.js';
import { nameOf } from '../../resources/object.js';
import { statusCheck } from '../status.js';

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
  cure: (policy) => [step(`Correct the rule that Cilium rejects in the chart or manifest of ${nameOf(policy)}.`)],
});
