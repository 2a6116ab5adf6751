import type { Report } from '../diagnosis/report.js';
import { Pod } from '../resources/kinds/workloads.js';
import { FLUX_NAMESPACE, SYSTEM_NAMESPACE } from '../resources/labels.js';
import { pathOf } from '../resources/object.js';
import type { KubeObject } from '../resources/object.js';
import { scrubLog } from '../snapshot/builder.js';
import { need, planReads } from '../snapshot/needs.js';
import { childrenOf, labelledFor } from '../snapshot/relations.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import type { LiveCluster } from '../sources/live/index.js';
import { present, reachable, unique } from '../support/collections.js';
import { DoctorError, messageOf } from '../support/errors.js';
import { bundleFile, pathSegment } from './contents.js';
import type { BundleFile } from './contents.js';
import { namesAnotherTenant, tenantsIn } from './one-tenant.js';

const LOG_LIMITS = { pods: 30, podsOfController: 8, containers: 8, lines: 500, bytes: 1024 * 1024 };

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
// A VM's serial console, where cloud-init prints keys and passwords.
const GUEST_CONSOLE = 'guest-console-log';

const statusesOf = ({ status }: Pod) => [
  ...(status?.initContainerStatuses ?? []),
  ...(status?.containerStatuses ?? []),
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

async function controllerPods(
  cluster: LiveCluster,
  snapshot: Snapshot,
  kinds: readonly string[],
  failures: string[],
): Promise<Pod[]> {
  const controllers = CONTROLLERS.filter((controller) => kinds.some((kind) => controller.kinds.test(kind)));
  const unread = controllers.filter(({ namespace }) => !snapshot.knowsAll(Pod, { namespace }));
  let more: Snapshot | undefined;
  try {
    if (unread.length > 0)
      more = await cluster.read(planReads(unread.map(({ namespace }) => need(Pod, { namespace }))));
  } catch (error) {
    if (!(error instanceof DoctorError)) throw error;
  }
  return controllers.flatMap(({ namespace, pods }) => {
    const source = [snapshot, more].find((one) => one?.knowsAll(Pod, { namespace }));
    if (!source) failures.push(`${namespace}: its pods could not be listed`);
    const all = source?.inNamespace(Pod, namespace) ?? [];
    return all.filter(({ metadata }) => pods.test(metadata.name)).slice(0, LOG_LIMITS.podsOfController);
  });
}

function tailsOf(pod: Pod) {
  const restarted = new Set(statusesOf(pod).flatMap(({ name, restartCount }) => (restartCount ? [name] : [])));
  const names = present([...(pod.spec?.containers ?? []), ...(pod.spec?.initContainers ?? [])].map(({ name }) => name));
  return names
    .filter((name) => name !== GUEST_CONSOLE)
    .slice(0, LOG_LIMITS.containers)
    .flatMap((container) =>
      (restarted.has(container) ? [false, true] : [false]).map((previous) => ({ pod, container, previous })),
    );
}

/** A shared controller logs about everyone, so for one tenant only the lines that name it alone are kept. */
const linesAbout = (log: string, own: string) =>
  log
    .split(/^/m)
    .filter((line) => tenantsIn(line).includes(own) && !namesAnotherTenant(line, own))
    .join('');

/** `read` is the snapshot as the source made it, which knows the removed values; `shared` is the one in the bundle. */
export async function collectLogs(
  cluster: LiveCluster,
  { read, shared, report }: { read: Snapshot; shared: Snapshot; report: Report },
  onProgress?: (status: string) => void,
): Promise<BundleFile[]> {
  const faults = report.findings.filter(({ severity }) => severity !== 'info');
  const implicated = implicatedPods(shared, present(faults.map(({ resource }) => shared.find(resource))));
  const failures =
    implicated.length > LOG_LIMITS.pods ? [`${implicated.length - LOG_LIMITS.pods} more pods: past the limit`] : [];
  const controllers = await controllerPods(
    cluster,
    shared,
    unique(faults.map(({ resource }) => resource.kind)),
    failures,
  );
  const tails = unique([...implicated.slice(0, LOG_LIMITS.pods), ...controllers]).flatMap(tailsOf);
  const client = cluster.client();
  const own = report.namespace;
  let done = 0;
  const files = await Promise.all(
    tails.map(async ({ pod, container, previous }) => {
      const { namespace = '', name } = pod.metadata;
      const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/pods/${encodeURIComponent(name)}/log`;
      const query = {
        container,
        previous: String(previous),
        timestamps: 'true',
        tailLines: String(LOG_LIMITS.lines),
        limitBytes: String(LOG_LIMITS.bytes),
      };
      try {
        const whole = await client.text({ path, query }, { retry: false });
        // Half a password would not be recognised, so a line that the limit cut is dropped.
        const tail =
          Buffer.byteLength(whole) < LOG_LIMITS.bytes
            ? whole
            : whole.slice(0, whole.lastIndexOf('\n', LOG_LIMITS.bytes) + 1);
        const text = scrubLog(read, namespace, own && namespace !== own ? linesAbout(tail, own) : tail);
        return bundleFile(
          `logs/${[namespace, name, container].map(pathSegment).join('/')}${previous ? '.previous' : ''}.log`,
          text,
        );
      } catch (error) {
        failures.push(
          `${pathOf(pod)}, ${previous ? 'previous ' : ''}container ${container}: ${scrubLog(read, namespace, messageOf(error))}`,
        );
        return undefined;
      } finally {
        onProgress?.(`${++done} of ${tails.length} logs`);
      }
    }),
  );
  return present([
    ...files,
    failures.length > 0 && bundleFile('logs/not-collected.txt', `${failures.sort().join('\n')}\n`),
  ]);
}
