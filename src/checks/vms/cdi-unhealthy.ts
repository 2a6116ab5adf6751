import { CDI_NAMESPACE, CDI_OPERATOR } from '../../facts/vms/controllers.js';
import { conditionIf } from '../../resources/conditions.js';
import { brokenBy, byCondition, unanswered, workingOn } from '../../resources/health.js';
import type { Health } from '../../resources/health.js';
import { CDI } from '../../resources/kinds/kubevirt.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { need } from '../../snapshot/needs.js';
import { causesInOperator, POD_CAUSE_NEEDS } from '../../verdicts/pods/pod-causes.js';
import { statusCheck } from '../status.js';

function healthOf(cdi: CDI): Health {
  if (!cdi.status?.conditions?.length) return unanswered(cdi);
  const progress = conditionIf(cdi, 'Progressing', 'True');
  if (progress)
    return workingOn(progress, { means: cdi.status.phase === 'Upgrading' ? 'is still updating' : undefined });
  const degraded = conditionIf(cdi, 'Degraded', 'True');
  if (!degraded) return byCondition(cdi, 'Available');
  return brokenBy(degraded, {
    means: cdi.status.phase === 'Error' ? 'cannot deploy' : 'has a component that is not ready',
  });
}

export const cdiUnhealthy = statusCheck({
  id: 'cdi-unhealthy',
  area: 'vms',
  title: 'CDI, which fills VM disks, is degraded',
  explanation: {
    detects:
      'The CDI object is in error, has a Deployment that is not ready, or an install or update that does not end.',
    why: 'Disks that are populated go on working, but no new disk is imported, cloned or uploaded, so new VMs and tenant workers do not start.',
    lookAlikes: 'An update reads Degraded throughout, and is quiet for as long as it may take.',
    remedy: `Repair the pod in ${CDI_NAMESPACE} that is not ready, or the setting that cdi-operator names.`,
    never:
      'Do not delete the CDI object to reinstall it: that removes its CRDs, and the DataVolumes with their claims.',
  },
  kinds: [CDI],
  health: healthOf,
  severity: 'warning',
  controller: CDI_OPERATOR,
  adds: (_cdi, _trouble, { snapshot }) => ({ causes: causesInOperator(snapshot, CDI_NAMESPACE) }),
  consults: [need(Pod, { namespace: CDI_NAMESPACE }), ...POD_CAUSE_NEEDS],
});
