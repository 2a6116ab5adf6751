import { scaledToZero } from '../../facts/cluster/backend.js';
import type { Backend } from '../../facts/cluster/backend.js';
import { isReady } from '../../resources/conditions.js';
import { nameOf } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Maybe } from '../../support/collections.js';
import { kubectl } from '../../support/shell.js';
import { typeOf } from '../kubectl-words.js';
import { podLogsOf } from '../pods/pod-faults.js';
import { describe, get } from '../reads.js';
import { step } from '../step.js';
import type { Step } from '../step.js';

export function repairSteps(backend: Backend, snapshot: Snapshot): Maybe<Step>[] {
  const { ref, service, isMissing, pods, workloads } = backend;
  if (isMissing)
    return [
      step(`Reinstall what served ${nameOf(ref)}: find its release.`, kubectl`-n ${ref.namespace} get helmreleases`),
    ];
  const idle = scaledToZero(backend, snapshot);
  if (idle)
    return [
      step(
        'Start its backend again, unless it was stopped on purpose.',
        kubectl`-n ${ref.namespace} scale deployment ${idle.metadata.name} --replicas=1`,
      ),
    ];
  const pod = pods.find((one) => !isReady(one)) ?? pods[0];
  const workload = workloads.map((one) => snapshot.find(one)).find(Boolean);
  if (pod)
    return [
      pod.status?.phase !== 'Pending' && step('Read what its backend says.', podLogsOf(pod, undefined)),
      !isReady(pod) && step('See why that pod is not ready.', describe(pod)),
    ];
  if (workload) return [step('See why its backend has no pod.', describe(workload))];
  return [
    service && step('See which pods its Service selects.', get(service)`-o wide`),
    step('Find its backend and repair it.', kubectl`-n ${ref.namespace} get pods -o wide`),
  ];
}

export function restartStep({ workloads }: Backend, description: string): Step {
  const workload = workloads.find(({ kind }) => /^(Deployment|DaemonSet|StatefulSet)$/.test(kind));
  return step(
    description,
    workload && kubectl`-n ${workload.namespace} rollout restart ${typeOf(workload)}/${workload.name}`,
  );
}
