import type { MissingReference, PodFault } from '../../facts/pods/fault.js';
import { isEvictedForScratch } from '../../facts/pods/pod-faults.js';
import type { ProbeFailure } from '../../facts/pods/probes.js';
import type { ValuesOrigin } from '../../facts/releases/values-origin.js';
import type { Run } from '../../facts/run.js';
import { Node } from '../../resources/kinds/node.js';
import { nameOf } from '../../resources/object.js';
import { claimNamesOf, isSealed, unreadySince } from '../../resources/pods.js';
import type { Maybe } from '../../support/collections.js';
import { MINUTE } from '../../support/time.js';
import { listOf } from '../../support/words.js';
import { describe, showLog } from '../reads.js';
import { destructive, disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { deleteWithClaims } from './claims.js';
import { pullSteps } from './images.js';
import { podLogsOf } from './inspect.js';
import { memorySteps } from './memory.js';
import { placementSteps } from './placement.js';

export function restoreStep(
  { kind, name, key }: MissingReference,
  namespace: string | undefined,
  user: string,
  settings: string,
): Step {
  const object = `${kind} ${namespace}/${name}`;
  return key
    ? step(`Add the key ${key} to ${object}, or correct the key that ${user} asks for in ${settings}.`)
    : step(
        `Restore ${object} or repair what should create it, or correct the name that ${user} asks for in ${settings}.`,
      );
}

function probeStep({ kind, flaw }: ProbeFailure, name: string, origin: ValuesOrigin): Step | undefined {
  const probe = `the ${kind} probe of ${name}`;
  // An application's values size it, and leave its probes to the chart.
  const isFixed = origin.by === 'application';
  const source = isFixed ? "the application's chart" : origin.text;
  const onlyIf = 'the log shows an ordinary start that is cut short';
  const longer = `a longer initial delay or a higher failureThreshold${kind === 'liveness' ? ', or add a startup probe' : ''}`;
  switch (flaw) {
    case 'port':
      return disruptive(`Point ${probe} at the port that the container listens on, in ${source}.`);
    case 'protocol':
      return disruptive(`Make ${probe} speak the protocol of its port (HTTP, HTTPS or gRPC), in ${source}.`);
    case 'timing':
      return isFixed
        ? disruptive(
            `Give ${name} more CPU in ${origin.text}, so that it starts before its ${kind} probe gives up.`,
            undefined,
            { onlyIf },
          )
        : disruptive(`Give ${probe} ${longer}, in ${source}.`, undefined, { onlyIf });
    case undefined:
      return undefined;
  }
}

/** A first boot that is cut short can leave a half-made data directory, which every later start takes for a whole one. */
function freshStartStep({ pod, probe }: PodFault, { age }: Run): Maybe<Step> {
  const claims = claimNamesOf(pod);
  const wasNeverReady = age(pod.metadata.creationTimestamp) - age(unreadySince(pod)) < MINUTE;
  if (probe?.flaw !== 'timing' || !probe.hasChanged || !wasNeverReady || claims.length === 0) return undefined;
  return destructive(
    `Recreate claim ${listOf(claims)} and ${nameOf(pod)}, so that the first boot runs again on a fresh volume.`,
    deleteWithClaims(pod),
    {
      onlyIf: 'the application is new and has never held data, and its start has been given more time or CPU',
    },
  );
}

/** What to do about one pod's fault. `name` is that of its workload. */
export function remedyFor(fault: PodFault, name: string, origin: ValuesOrigin, run: Run): Maybe<Step>[] {
  const { pod, type, container, probe, pull, missing, placement } = fault;
  const placed = { pod, name, settings: origin.text };
  const where = container ? `container ${container} of ${nameOf(pod)}` : nameOf(pod);
  const look = (question: string) => step(`Read ${question}.`, describe(pod));
  const mendProbe = probe && probeStep(probe, name, origin);
  if (placement) return placementSteps(placement, placed);
  if (pull) return pullSteps(pull, placed, run.snapshot);
  if (missing) return [restoreStep(missing, pod.metadata.namespace, name, origin.text)];
  switch (type) {
    case 'memory':
      return memorySteps(fault, name, origin);
    case 'crash': {
      const question = probe ? `what ${where} did until its ${probe.kind} probe stopped it` : `why ${where} ended`;
      return [
        step(`Read ${question}. Keep the pod: its log goes with it.`, podLogsOf(pod, container)),
        mendProbe,
        freshStartStep(fault, run),
      ];
    }
    case 'unready':
      if (isSealed(pod))
        return [step(`Have the holders of its keys unseal ${nameOf(pod)}. A restart only seals it again.`)];
      return [
        step(`Read what ${where} waits for.`, showLog(pod, { container })),
        mendProbe ?? (!probe && look(`which probe or readiness gate of ${nameOf(pod)} fails`)),
      ];
    case 'image':
    case 'configuration':
    case 'unscheduled':
      return [look(`why ${where} cannot start`)];
    case 'starting':
      return [look(`what the kubelet waits for to start ${nameOf(pod)}: a volume, the sandbox or an image`)];
    case 'ended':
      return [
        isEvictedForScratch(pod)
          ? disruptive(
              `Give ${name} a volume for what it writes, or a higher limit of ephemeral storage, in ${origin.text}.`,
            )
          : look(`why ${nameOf(pod)} ended`),
      ];
    case 'stranded': {
      const node = Node.ref(undefined, pod.spec?.nodeName ?? '');
      return [step(`Bring node ${node.name} back.`, describe(node))];
    }
  }
}
