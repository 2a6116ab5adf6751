import { cronJobOf, describeLastSuccess, lastSuccessOf } from '../../facts/pods/cron-runs.js';
import { POD_THRESHOLDS } from '../../facts/pods/fault.js';
import type { PodContext, PodFault } from '../../facts/pods/fault.js';
import { PLACEMENT_NEEDS } from '../../facts/pods/placement.js';
import { claimQuotaNotes, defaultLimitNote, isUndersized } from '../../facts/pods/pod-settings.js';
import { isServing } from '../../facts/pods/readiness.js';
import { describeLeftBehind } from '../../facts/pods/rollouts.js';
import { troubleOf } from '../../facts/pods/trouble.js';
import type { Trouble } from '../../facts/pods/trouble.js';
import {
  CONTROLLER_NEEDS,
  isBuiltIn,
  readinessOf,
  resourceFor,
  workloadHeads,
  workloadOf,
} from '../../facts/pods/workloads.js';
import type { Workload } from '../../facts/pods/workloads.js';
import { awaitsReplacement, workloadSteps } from '../../remedies/pods/workloads.js';
import { describeCondition } from '../../resources/conditions.js';
import { ResourceQuota } from '../../resources/kinds/core.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { TenantControlPlane } from '../../resources/kinds/tenant-clusters.js';
import { CronJob, Job, Pod } from '../../resources/kinds/workloads.js';
import { isDeleting, nameOf, refOf } from '../../resources/object.js';
import type { ObjectRef } from '../../resources/object.js';
import { isDiskWorker, isLauncher, podState } from '../../resources/pods.js';
import type { LogRequest } from '../../snapshot/evidence-requests.js';
import { need } from '../../snapshot/needs.js';
import { present } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { count } from '../../support/words.js';
import { kinOf } from '../../verdicts/pods/kin.js';
import { groupByOwner } from '../../verdicts/pods/pod-findings.js';
import { causesOfTrouble } from '../../verdicts/pods/workload-causes.js';
import type { Severity } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const MOST_PODS_SHOWN = 4;

function severityOf(workload: Workload, { isHistory }: Trouble): Severity {
  if (isHistory) return 'info';
  const serves = workload.owner.kind !== Job.kind && workload.owner.kind !== Pod.kind;
  return serves && readinessOf(workload).ready === 0 ? 'critical' : 'warning';
}

function headline(workload: Workload, { failure, faults }: Trouble, cronJob: ObjectRef | undefined): string {
  const { owner } = workload;
  const name = cronJob ? `Run ${owner.name} of ${nameOf(cronJob)}` : nameOf(owner);
  if (failure) return `${name} has failed`;
  if (owner.kind === Job.kind) return `${name} cannot finish`;
  if (faults.length > 0 && faults.every(({ pod }) => isServing(pod))) return `${name} keeps restarting`;
  if (owner.kind === Pod.kind) return `${name} is failing`;
  const { wanted, ready } = readinessOf(workload);
  if (ready >= wanted && faults.length > 0 && faults.every(({ type }) => type === 'ended'))
    return `${name} keeps losing pods`;
  return ready >= wanted && wanted > 0
    ? `${name} cannot roll out`
    : `${name} has ${ready} of ${count(Math.max(wanted, 1), 'pod')} ready`;
}

/** It leaves out what the summary has said. */
function describeFault({ pod, brief, detail }: PodFault, trouble: Trouble): string {
  const words = present([brief !== trouble.brief && brief, detail]).join('; ');
  return `Pod ${pod.metadata.name}${pod.spec?.nodeName ? ` on ${pod.spec.nodeName}` : ''}: ${words || podState(pod)}`;
}

function evidenceOf(workload: Workload, trouble: Trouble, { snapshot, ago }: PodContext): Maybe<string>[] {
  const { faults, shortages, failure } = trouble;
  const [worst, ...others] = faults;
  return [
    ...shortages.map(({ refusal }) => refusal && `FailedCreate: ${refusal}`),
    ...(worst
      ? [
          describeFault(worst, trouble),
          ...(worst.facts ?? []),
          awaitsReplacement(workload, worst) && describeLeftBehind(workload.object, worst.pod),
          defaultLimitNote(snapshot, worst),
          ...claimQuotaNotes(snapshot, worst),
        ]
      : []),
    ...others.slice(0, MOST_PODS_SHOWN - 1).map((fault) => describeFault(fault, trouble)),
    faults.length > MOST_PODS_SHOWN && `${count(faults.length - MOST_PODS_SHOWN, 'more pod')} failing.`,
    failure && `${describeCondition(failure)}, ${ago(failure.lastTransitionTime)} ago.`,
    ...shortages.map(({ detail, since }) => (!worst || since) && detail),
  ];
}

/** A container that never started has no log. */
function logOf({ pod, type, container }: PodFault): Maybe<LogRequest> {
  const hasRun = type === 'crash' || type === 'unready' || (type === 'memory' && pod.status?.phase !== 'Pending');
  return hasRun && container !== undefined && { of: 'container', pod: refOf(pod), container };
}

export const podsFailing = defineCheck({
  id: 'pods-failing',
  area: 'cluster',
  title: 'Pods crash, cannot start or are refused',
  explanation: {
    detects:
      'Pods that crash or keep restarting, are killed for memory or by a probe, lack their image or configuration, find no node, stay unready or cannot be created; rollouts past their deadline; and Jobs that fail. It names the probe, the constraint or the reference at fault. There is one finding for each owner, and a CronJob owns its runs; it is critical when no replica is ready.',
    why: 'A release only says that it timed out, and once it is Ready it says nothing. The reason is in the pod.',
    lookAlikes:
      'Young pods of a rollout, old restarts, restarts from a reboot, evicted pods that were replaced, zero replicas, and a failed CronJob run followed by a success. VM launchers and disk importers are left to the VM and disk checks.',
    remedy:
      "Change memory, image, probe or placement through the application's values: Helm or the operator undoes edits to the workload itself. Delete the broken pod of a StatefulSet whose template is already corrected.",
    never: 'Do not delete the pods to see whether it helps: their logs and exit codes go with them.',
  },
  examines: [need(Pod), ...CONTROLLER_NEEDS],
  consults: [
    ...PLACEMENT_NEEDS,
    ...[CronJob, ResourceQuota, TenantControlPlane, HelmRelease].map((kind) => need(kind)),
  ],
  thresholds: POD_THRESHOLDS,
  subjects: ({ snapshot }) => workloadHeads(snapshot),
  examine(subject, context) {
    const { snapshot } = context;
    const workload = workloadOf(snapshot, subject);
    const { owner, object } = workload;
    if ((object && isDeleting(object)) || (Pod.is(subject) && (isLauncher(subject) || isDiskWorker(subject))))
      return undefined;
    const trouble = troubleOf(workload, context);
    if (!trouble) return undefined;
    const { faults, brief, since, grace } = trouble;
    const pods = faults.map(({ pod }) => pod);
    const cronJob = Job.is(object) ? cronJobOf(snapshot, object) : undefined;
    const remedy = workloadSteps(workload, trouble, context);
    const isFiledOnOwner = isBuiltIn(workload) || owner.kind === Pod.kind;
    return {
      resource: cronJob ?? resourceFor(workload, pods),
      severity: severityOf(workload, trouble),
      summary: `${headline(workload, trouble, cronJob)}${brief ? `: ${brief}` : ''}.`,
      since,
      grace,
      logs: faults.slice(0, MOST_PODS_SHOWN).map(logOf),
      evidence: [
        ...evidenceOf(workload, trouble, context),
        cronJob && describeLastSuccess(lastSuccessOf(snapshot, cronJob), context.ago),
      ],
      covers: [...(cronJob ? [owner] : []), ...pods, ...workload.replicaSets],
      causes: causesOfTrouble(workload, trouble, snapshot),
      remedy,
      group: isFiledOnOwner ? undefined : groupByOwner(workload, 'are failing', remedy),
      kin: kinOf(workload, trouble),
      settling: trouble.isBeingReplaced,
      isTenantsMove: faults[0] && isUndersized(snapshot, faults[0]),
    };
  },
});
