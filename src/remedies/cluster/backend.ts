import { scaledToZero } from '../../facts/cluster/backend.js';
import type { Backend } from '../../facts/cluster/backend.js';
import { isReady } from '../../resources/conditions.js';
import { Deployment } from '../../resources/kinds/workloads.js';
import { nameOf } from '../../resources/object.js';
import type { Referent } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Maybe } from '../../support/collections.js';
import { restart, scale } from '../changes.js';
import { describe, get, list, showLog } from '../reads.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { untilRolledOut } from '../waits.js';

const awaitRollout = (workload: Referent) =>
  step(`Wait until the pods of ${nameOf(workload)} are ready.`, untilRolledOut(workload));

export const startSteps = (workload: Referent): Step[] => [
  step(`Start ${nameOf(workload)} again, with one replica.`, scale(workload, { from: 0, to: 1 }), {
    onlyIf: `no person, upgrade or restore has stopped ${nameOf(workload)} on purpose`,
  }),
  awaitRollout(workload),
];

export function repairSteps(backend: Backend, snapshot: Snapshot): Maybe<Step>[] {
  const { ref, service, isMissing, pods, workloads } = backend;
  if (isMissing)
    return [
      step(`Find the release that installed ${nameOf(ref)}, and repair it.`, list('helmreleases', ref.namespace)``),
    ];
  const idle = scaledToZero(backend, snapshot);
  if (idle) return startSteps(idle);
  const pod = pods.find((one) => !isReady(one)) ?? pods[0];
  const workload = workloads.map((one) => snapshot.find(one)).find(Boolean);
  if (pod)
    return [
      pod.status?.phase !== 'Pending' && step(`Read the log of ${nameOf(pod)}.`, showLog(pod)),
      !isReady(pod) && step(`See why ${nameOf(pod)} is not ready.`, describe(pod)),
    ];
  if (workload) return [step(`See why ${nameOf(workload)} has no pod.`, describe(workload))];
  return [
    service && step(`See which pods ${nameOf(ref)} selects.`, get(service)`-o wide`),
    step(`Find the pods that should serve ${nameOf(ref)}, and repair them.`, list('pods', ref.namespace)`-o wide`),
  ];
}

/** Backends whose Deployment has the name of their Service on every version. */
const NAMESAKES = new Set(['kube-ovn-webhook']);

export function reloadSteps({ ref, workloads }: Backend, onlyIf?: string): Step[] {
  const workload =
    workloads.find(({ kind }) => /^(Deployment|DaemonSet|StatefulSet)$/.test(kind)) ??
    (NAMESAKES.has(ref.name) ? Deployment.ref(ref.namespace, ref.name) : undefined);
  const description = `Restart the pods of ${nameOf(workload ?? ref)}, so that they load the current certificate.`;
  return workload
    ? [step(description, restart(workload), { onlyIf }), awaitRollout(workload)]
    : [disruptive(description, undefined, { onlyIf })];
}
