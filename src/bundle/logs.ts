import type { Diagnosis } from '../diagnosis/diagnosis.js';
import type { Report } from '../diagnosis/report.js';
import { runsOf } from '../facts/logs/targets.js';
import { Pod } from '../resources/kinds/workloads.js';
import { FLUX_NAMESPACE, SYSTEM_NAMESPACE } from '../resources/labels.js';
import type { KubeObject } from '../resources/object.js';
import { withEvidence } from '../snapshot/evidence-intake.js';
import { logKey } from '../snapshot/evidence-requests.js';
import type { LogOrder } from '../snapshot/evidence-requests.js';
import type { Log } from '../snapshot/evidence.js';
import { need, planReads } from '../snapshot/needs.js';
import { childrenOf, labelledFor } from '../snapshot/relations.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import type { Allowance, Source } from '../sources/source.js';
import { present, reachable, unique, uniqueBy } from '../support/collections.js';
import { DoctorError } from '../support/errors.js';
import { MINUTE } from '../support/time.js';
import { pathSegment } from './contents.js';
import { bundleFile } from './file.js';
import type { BundleFile } from './file.js';
import { namesAnotherTenant, tenantsIn } from './one-tenant.js';

const MOST = { pods: 30, podsOfController: 8, containers: 8 };
const ALLOWANCE: Allowance = { requests: 300, time: 2 * MINUTE };

/** The controllers that act on the kind of a finding's resource. */
const CONTROLLERS = [
  { kinds: /^(HelmRelease|HelmChart|\w+Repository|\w*Artifact\w*)$/, namespace: FLUX_NAMESPACE, pods: /^/ },
  {
    kinds: /^(Package\w*|ApplicationDefinition|ArtifactGenerator|TenantGateway)$/,
    namespace: SYSTEM_NAMESPACE,
    pods: /^cozystack-(operator|controller)-/,
  },
  { kinds: /^VirtualMachine/, namespace: 'cozy-kubevirt', pods: /^virt-controller-/ },
  { kinds: /^DataVolume$/, namespace: 'cozy-kubevirt-cdi', pods: /^cdi-deployment-/ },
];

const looksWell = (pod: Pod) =>
  pod.status?.phase === 'Running' &&
  (pod.status.containerStatuses ?? []).every(({ ready, restartCount }) => ready && !restartCount);

/** The pods at or below the findings' resources, the ailing ones first. */
function implicatedPods(snapshot: Snapshot, resources: readonly KubeObject[]): Pod[] {
  const below = reachable(resources, (object) => [...childrenOf(snapshot, object), ...labelledFor(snapshot, object)]);
  const pods = [...below].filter((object) => Pod.is(object));
  return [...pods.filter((pod) => !looksWell(pod)), ...pods.filter(looksWell)];
}

async function controllerOrders(
  source: Source,
  snapshot: Snapshot,
  kinds: readonly string[],
  failures: string[],
): Promise<LogOrder[]> {
  const controllers = CONTROLLERS.filter((controller) => kinds.some((kind) => controller.kinds.test(kind)));
  const unread = controllers.filter(({ namespace }) => !snapshot.knowsAll(Pod, { namespace }));
  let more: Snapshot | undefined;
  try {
    if (unread.length > 0 && snapshot.origin.source === 'live')
      more = await source.read(planReads(unread.map(({ namespace }) => need(Pod, { namespace }))));
  } catch (error) {
    if (!(error instanceof DoctorError)) throw error;
  }
  return controllers.flatMap(({ namespace, pods }) => {
    const holder = [snapshot, more].find((one) => one?.knowsAll(Pod, { namespace }));
    if (!holder) {
      failures.push(`${namespace}: its pods could not be listed`);
      return [];
    }
    const chosen = holder.inNamespace(Pod, namespace).filter(({ metadata }) => pods.test(metadata.name));
    return chosen.slice(0, MOST.podsOfController).flatMap((pod) => ordersFor(holder, pod));
  });
}

function ordersFor(snapshot: Snapshot, { metadata, spec }: Pod): LogOrder[] {
  const names = present([...(spec?.containers ?? []), ...(spec?.initContainers ?? [])].map(({ name }) => name));
  return names.slice(0, MOST.containers).map((container) => ({
    of: 'container',
    targets: runsOf(snapshot, metadata.namespace ?? '', metadata.name, container),
    fault: '',
  }));
}

/** Besides the samples that the report quotes, what a person who gets the bundle would ask for next. */
async function furtherOrders(source: Source, shared: Snapshot, report: Report, failures: string[]) {
  const faults = report.findings.filter(({ severity }) => severity !== 'info');
  const implicated = implicatedPods(shared, present(faults.map(({ resource }) => shared.find(resource))));
  if (implicated.length > MOST.pods) failures.push(`${implicated.length - MOST.pods} more pods: past the limit`);
  const kinds = unique(faults.map(({ resource }) => resource.kind));
  return [
    ...implicated.slice(0, MOST.pods).flatMap((pod) => ordersFor(shared, pod)),
    ...(await controllerOrders(source, shared, kinds, failures)),
  ];
}

/** A shared controller logs about everyone, so for one tenant only the lines that name it alone are kept. */
const linesAbout = (log: string, own: string) =>
  log
    .split(/^/m)
    .filter((line) => tenantsIn(line).includes(own) && !namesAnotherTenant(line, own))
    .join('');

export interface CollectedLogs {
  readonly files: readonly BundleFile[];
  /** Those that a diagnosis of the bundle will read. */
  readonly quotable: readonly Log[];
}

/** `read` is the snapshot as the source made it, which knows the removed values; `shared` is the one in the bundle. */
export async function collectLogs(
  source: Source,
  { read, shared }: { read: Snapshot; shared: Snapshot },
  { report, logOrders }: Diagnosis,
): Promise<CollectedLogs> {
  const failures: string[] = [];
  const ordered = new Set(logOrders.flatMap(({ targets }) => targets.map(logKey)));
  const further = (await furtherOrders(source, shared, report, failures)).map((order) => ({
    ...order,
    targets: order.targets.filter((target) => !ordered.has(logKey(target))),
  }));
  // A log that names no container has no place in a bundle.
  const orders = [...logOrders, ...further].filter(({ targets }) => targets[0]?.container);
  const answers = await source.evidence({ allowance: ALLOWANCE }).logs(orders);
  const own = report.namespace;
  const raw = uniqueBy(answers.flat(), logKey).map((log) =>
    own && log.namespace !== own ? { ...log, text: linesAbout(log.text, own) } : log,
  );
  const { logs } = withEvidence(read, { logs: raw }).evidence;
  for (const { namespace, pod, container, previous, reason } of logs)
    if (reason) failures.push(`${namespace}/${pod}, ${previous ? 'previous ' : ''}container ${container}: ${reason}`);
  const collected = logs.filter(({ state }) => state !== 'unreadable');
  return {
    files: present([
      ...collected.map((log) => bundleFile(`logs/${logKey(log).split('/').map(pathSegment).join('/')}.log`, log.text)),
      failures.length > 0 && bundleFile('logs/not-collected.txt', `${failures.sort().join('\n')}\n`),
    ]),
    quotable: collected.filter((log) => ordered.has(logKey(log))),
  };
}
