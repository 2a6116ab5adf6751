import {
  describePod,
  describeShortfall,
  isBlindMonitor,
  isFailingMonitor,
  MONITOR_THRESHOLDS,
  readyPodsText,
  shortfallsOf,
} from '../../facts/applications/monitors.js';
import { podLogsOf } from '../../remedies/pods/inspect.js';
import { describe, listWarnings } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { untilResolved } from '../../remedies/waits.js';
import { conditionIf } from '../../resources/conditions.js';
import { WorkloadMonitor } from '../../resources/kinds/cozystack.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { PostgresCluster } from '../../resources/kinds/postgres.js';
import { Deployment, Pod, StatefulSet } from '../../resources/kinds/workloads.js';
import { labelledApplication } from '../../resources/labels.js';
import { annotationOf, isDeleting, nameOf, pathOf, refOf } from '../../resources/object.js';
import { containerStatuses, unreadySince } from '../../resources/pods.js';
import { namespaceOfTenant } from '../../resources/tenants.js';
import { need } from '../../snapshot/needs.js';
import { applicationOf, labelledFor } from '../../snapshot/relations.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy, unique } from '../../support/collections.js';
import { earliest } from '../../support/time.js';
import { causesOfPods, POD_CAUSE_NEEDS } from '../../verdicts/pods/pod-causes.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

// A stopped VM has no pod. The VM and disk checks know better.
const JUDGED_ELSEWHERE = new Set(['VMInstance', 'VMDisk']);
const MAKES_PODS = [Deployment, StatefulSet, PostgresCluster];

const failingMonitors = derived((snapshot) =>
  groupBy(snapshot.all(WorkloadMonitor), (monitor) => {
    if (!isFailingMonitor(monitor)) return undefined;
    const application = applicationOf(snapshot, monitor);
    return application && `${monitor.metadata.namespace}/${application.kind}/${application.name}`;
  }),
);

const workloadNamespaceOf = (release: HelmRelease) =>
  labelledApplication(release)?.kind === 'Tenant' ? namespaceOfTenant(release) : release.metadata.namespace;

function monitorsOf(snapshot: Snapshot, release: HelmRelease): WorkloadMonitor[] {
  const { name } = release.metadata;
  const namespace = workloadNamespaceOf(release);
  const application = labelledApplication(release);
  if (!application || !name.endsWith(application.name) || JUDGED_ELSEWHERE.has(application.kind)) return [];
  const monitors = failingMonitors(snapshot).get(`${namespace}/${application.kind}/${application.name}`) ?? [];
  return monitors.filter((monitor) => !isBlindMonitor(monitor, application.kind, name));
}

/** The workers of a tenant cluster are launcher pods, whose faults are told of their VMs. */
const machineBehind = ({ metadata: { namespace, ownerReferences = [] } }: Pod) =>
  ownerReferences
    .filter(({ kind }) => kind === VirtualMachineInstance.kind)
    .map(({ name = '' }) => findingsOn(VirtualMachineInstance.ref(namespace, name), 'vm-not-running'));

function firstCrashed(pods: readonly Pod[]) {
  for (const pod of pods) {
    const container = containerStatuses(pod).find(({ ready, restartCount }) => !ready && restartCount)?.name;
    if (container) return { pod, container };
  }
  return undefined;
}

export const appFalseReady = defineCheck({
  id: 'app-false-ready',
  area: 'applications',
  title: 'An application reads Ready but does not run',
  explanation: {
    detects:
      'An application whose release is Ready while one of its WorkloadMonitors is not operational, and a recount of the pods agrees. It is critical when no pod is Ready.',
    why: "An application's Ready is a copy of its release's, which says only that the last Helm action succeeded. Pods that fail later never change it.",
    lookAlikes:
      'Pods that are still starting, an application scaled to zero or hibernated, and one with fewer pods than it wants but at least its minimum. VMs and disks have their own checks.',
    remedy: 'Describe the pods and read the log of the last crash. With no pod, read the warnings of the namespace.',
    never: 'Do not reconcile or force the release: Helm has nothing to change.',
  },
  examines: [need(WorkloadMonitor), need(HelmRelease)],
  requires: [need(Pod)],
  consults: [...MAKES_PODS.map((kind) => need(kind)), ...POD_CAUSE_NEEDS],
  thresholds: MONITOR_THRESHOLDS,
  subjects: ({ snapshot }) => snapshot.all(HelmRelease).filter((release) => monitorsOf(snapshot, release).length > 0),
  examine(release, scene) {
    const { snapshot, age, ago, limits } = scene;
    const namespace = workloadNamespaceOf(release);
    const since = conditionIf(release, 'Ready', 'True')?.lastTransitionTime;
    if (!since || age(since) < limits.settled || isDeleting(release)) return undefined;
    const makers = labelledFor(snapshot, release).filter((object) => MAKES_PODS.some((kind) => kind.is(object)));
    if (makers.some((maker) => annotationOf(maker, 'cnpg.io/hibernation') === 'on')) return undefined;
    if (!snapshot.knowsAll(Pod, { namespace })) {
      scene.notChecked(`the pods of ${namespace} were not read, and a monitor there is not operational`);
      return undefined;
    }
    const short = shortfallsOf(monitorsOf(snapshot, release), scene);
    const [worst] = short;
    if (!worst) return undefined;
    const pods = unique(short.flatMap(({ unready }) => unready));
    const lacksPods = short.some(({ ready, unready, needed }) => ready + unready.length < needed);
    const crashed = firstCrashed(pods);
    const workload = worst.name === release.metadata.name ? 'it' : worst.name;
    return {
      severity: worst.ready === 0 ? 'critical' : 'warning',
      summary: `Release ${pathOf(release)} reads Ready, but ${workload} has ${readyPodsText(worst)}.`,
      since: lacksPods ? undefined : earliest(pods.map(unreadySince)),
      logs: [crashed && { of: 'container', pod: refOf(crashed.pod), container: crashed.container }],
      evidence: [
        ...short.map(describeShortfall),
        ...pods.map(describePod),
        `The release has been Ready for ${ago(since)}; that tells only of its last Helm action.`,
      ],
      remedy: [
        pods[0] && step(`Learn why ${nameOf(pods[0])} is not Ready.`, describe(pods[0])),
        crashed &&
          step(`Read the log of the last crash in ${nameOf(crashed.pod)}.`, podLogsOf(crashed.pod, crashed.container)),
        lacksPods && step(`Learn why the pods of ${pathOf(release)} are not created.`, listWarnings(namespace)),
        step(`Wait until ${pathOf(release)} has the pods that it needs.`, untilResolved(10)),
      ],
      causes: [
        ...causesOfPods(snapshot, pods),
        ...pods.flatMap(machineBehind),
        ...makers.map((maker) => lacksPods && findingsOn(maker)),
      ],
    };
  },
});
