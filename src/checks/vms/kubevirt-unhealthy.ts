import { VIRT_OPERATOR } from '../../facts/vms/controllers.js';
import { conditionIf, conditionOf } from '../../resources/conditions.js';
import { brokenBy, byCondition, unanswered, workingOn } from '../../resources/health.js';
import type { Health } from '../../resources/health.js';
import { KubeVirt } from '../../resources/kinds/kubevirt.js';
import type { Condition } from '../../resources/object.js';
import { statusCheck } from '../status.js';

function healthOf(kubevirt: KubeVirt): Health {
  if (!kubevirt.status?.conditions?.length) return unanswered(kubevirt);
  // virt-operator dates a condition only when it changes, and adds Synchronized anew for each failure.
  const dated = (condition: Condition): Condition => ({
    ...condition,
    lastTransitionTime:
      condition.lastTransitionTime ??
      conditionOf(kubevirt, 'Degraded')?.lastTransitionTime ??
      kubevirt.metadata.creationTimestamp,
  });
  const failure = conditionIf(kubevirt, 'Synchronized', 'False');
  if (failure) return brokenBy(dated(failure), { means: 'cannot deploy its components' });
  // An update reads Degraded from start to end.
  const progress = conditionIf(kubevirt, 'Progressing', 'True');
  if (progress) {
    const means =
      progress.reason === 'UpdateInProgress' ? 'is still updating' : 'still has components that are not ready';
    return workingOn(dated(progress), { means });
  }
  return byCondition(kubevirt, 'Available');
}

export const kubevirtUnhealthy = statusCheck({
  id: 'kubevirt-unhealthy',
  area: 'vms',
  title: 'KubeVirt cannot deploy or update itself',
  explanation: {
    detects: 'The KubeVirt object reports a failed deployment, or an install or update that does not end.',
    why: 'Running guests go on, but without its components no VM starts, stops or migrates. An update that stops half-way leaves nodes on different versions.',
    lookAlikes: 'An update reads Degraded throughout, and is quiet for as long as it may take.',
    remedy: 'Repair the pod or node that is named, or what virt-operator says it cannot apply. It retries by itself.',
    never: 'Do not delete the KubeVirt object to reinstall it: that removes its CRDs, and every VM with them.',
  },
  kinds: [KubeVirt],
  health: healthOf,
  observesOnSuccess: true,
  severity: 'warning',
  working: '1h',
  pods: () => ({ 'app.kubernetes.io/component': 'kubevirt' }),
  controller: VIRT_OPERATOR,
});
