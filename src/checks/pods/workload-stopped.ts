import { isMeantToRest, stoppedBehindServices } from '../../facts/network/service-faults.js';
import { wasScaledByHand } from '../../facts/pods/workloads.js';
import { SHARDS_NEED, shardsOf } from '../../facts/releases/shards.js';
import { startSteps } from '../../remedies/cluster/backend.js';
import { Deployment, StatefulSet } from '../../resources/kinds/workloads.js';
import { isDeleting, keyOf, nameOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { releaseRefOf } from '../../snapshot/relations.js';
import { defineCheck } from '../check.js';

export const workloadStopped = defineCheck({
  id: 'workload-stopped',
  area: 'cluster',
  title: 'A workload was left scaled to zero',
  explanation: {
    detects:
      'A Deployment or StatefulSet of a release that was scaled to zero with kubectl. A platform Deployment at zero is a notice where that cannot be told.',
    why: 'Nothing fails, and Helm does not notice. Whatever a stopped controller should reconcile keeps its last status, and looks healthy.',
    lookAlikes:
      "A workload that its operator, its application's values or a platform migration has stopped. One behind a Service, a webhook or an API is reported there.",
    remedy: 'Start it again, once whatever it was stopped for is over.',
    never: 'Do not start it while a restore or a repair of its data is under way.',
  },
  examines: [need(Deployment), need(StatefulSet)],
  consults: [SHARDS_NEED],
  asks: ['service-unreachable'],
  thresholds: { stopped: { default: '30m', meaning: 'How long it may be stopped, as for a repair.' } },
  subjects: ({ snapshot }) =>
    [...snapshot.all(Deployment), ...snapshot.all(StatefulSet)].filter(({ spec }) => spec?.replicas === 0),
  examine(workload, { snapshot, limits }) {
    const isByHand = wasScaledByHand(workload);
    const isPlatforms = workload.metadata.namespace?.startsWith('cozy-') && Deployment.is(workload);
    if (!(isPlatforms || (isByHand && releaseRefOf(workload))) || isDeleting(workload)) return undefined;
    const isShard = shardsOf(snapshot).some(({ deployment }) => deployment === workload);
    if (isShard || isMeantToRest(snapshot, workload) || stoppedBehindServices(snapshot).has(keyOf(workload)))
      return undefined;
    const since = workload.metadata.managedFields?.find(({ subresource }) => subresource === 'scale')?.time;
    return {
      severity: isByHand ? 'warning' : 'info',
      summary: `${nameOf(workload)} is scaled to zero, so its work is not done.`,
      ...(isByHand && since && { since, grace: limits.stopped }),
      evidence: [isByHand && 'Its replicas were set with kubectl scale.'],
      remedy: startSteps(workload),
    };
  },
});
