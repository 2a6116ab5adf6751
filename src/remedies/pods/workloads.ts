import type { PodFault } from '../../facts/pods/fault.js';
import type { Shortage } from '../../facts/pods/missing-pods.js';
import { isLeftBehind } from '../../facts/pods/rollouts.js';
import type { Trouble } from '../../facts/pods/trouble.js';
import { replicasOf } from '../../facts/pods/workloads.js';
import type { Workload } from '../../facts/pods/workloads.js';
import { valuesOriginOf } from '../../facts/releases/values-origin.js';
import type { Run } from '../../facts/run.js';
import { conditionOf } from '../../resources/conditions.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { nameOf } from '../../resources/object.js';
import { releaseOf } from '../../snapshot/relations.js';
import { present } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { deleteObject, requestReconcile } from '../changes.js';
import { isChange } from '../operation.js';
import { describe, listEvents } from '../reads.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { untilResolved, untilRolledOut } from '../waits.js';
import { podLogsOf } from './inspect.js';
import { remedyFor, restoreStep } from './pod-faults.js';

function liftRefusal({ missing }: Shortage, { owner, replicaSets }: Workload, settings: string): Step {
  if (missing) return restoreStep(missing, owner.namespace, nameOf(owner), settings);
  return step(
    `Lift what the API server holds against the pods of ${nameOf(owner)}. Its controller retries within 17 minutes.`,
    listEvents(replicaSets.find((set) => conditionOf(set, 'ReplicaFailure')) ?? owner),
  );
}

/** An upgrade makes again what was deleted. Not offered for a Secret, which a chart may fill with a new password. */
function renderAgain({ missing }: Pick<PodFault, 'missing'>, release: HelmRelease | undefined, run: Run): Maybe<Step> {
  if (!missing || missing.kind === 'Secret' || !release || release.spec?.suspend) return undefined;
  const object = `${missing.kind} ${missing.name}`;
  return disruptive(
    `Force an upgrade of ${nameOf(release)}, which restores ${object}.`,
    requestReconcile(release, run, 'forceAt'),
    {
      onlyIf: `the release's chart renders ${object}`,
    },
  );
}

function replacePod({ pod, type, container }: PodFault, { owner }: Workload): Maybe<Step>[] {
  const hasRun = type === 'crash' || type === 'memory' || type === 'unready';
  return [
    hasRun && step(`Save the log of ${nameOf(pod)}, which goes with the pod.`, podLogsOf(pod, container)),
    step(
      `Delete ${nameOf(pod)}, so that ${nameOf(owner)} makes it anew from its newer template. Its claims stay.`,
      deleteObject(pod),
      {
        onlyIf: type === 'unready' && `pod ${pod.metadata.name} is not busy with a recovery that must finish`,
      },
    ),
    step(`Wait for ${nameOf(owner)} to roll out.`, untilRolledOut(owner)),
  ];
}

export const awaitsReplacement = ({ object }: Workload, { pod, type }: PodFault): boolean =>
  type !== 'stranded' && type !== 'starting' && isLeftBehind(object, pod);

export function workloadSteps(workload: Workload, trouble: Trouble, run: Run): Maybe<Step>[] {
  const { owner, object, pods } = workload;
  const {
    faults: [worst],
    refused,
  } = trouble;
  if (trouble.isBeingReplaced)
    return [
      step(`Wait for ${nameOf(owner)} to roll out: pods of a newer template are starting.`, untilRolledOut(owner)),
    ];
  const member = worst?.pod ?? object ?? pods[0] ?? workload.replicaSets[0];
  if (!member) return [];
  if (worst && !refused && awaitsReplacement(workload, worst)) return replacePod(worst, workload);
  const origin = valuesOriginOf(run.snapshot, member);
  const name = nameOf(owner);
  const steps = present([
    renderAgain(refused ?? worst ?? {}, object && releaseOf(run.snapshot, object), run),
    refused && liftRefusal(refused, workload, origin.text),
    ...(worst ? remedyFor(worst, name, origin, run) : []),
    !worst && !refused && step(`Read the conditions and events of ${name}.`, describe(owner)),
  ]);
  if (!steps.some(({ operation }) => isChange(operation))) return steps;
  return [
    ...steps,
    step(`Wait for the pods of ${name} to ${replicasOf(object) ? 'be ready' : 'run'}.`, untilResolved(10)),
  ];
}
