import { applicationOrigin } from '../../facts/releases/values-origin.js';
import { vmOf } from '../../facts/tenant-clusters/machines.js';
import type { Run } from '../../facts/run.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import type { Machine, MachineDeployment } from '../../resources/kinds/tenant-clusters.js';
import { pathOf } from '../../resources/object.js';
import { isAtLeast } from '../../resources/version.js';
import { applicationOf, releaseRefOf } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { args, virtctl } from '../../support/shell.js';
import { MINUTE, parseDuration } from '../../support/time.js';
import { byHand, deleteObject, requestReconcile } from '../changes.js';
import { showLog } from '../reads.js';
import { setValues } from '../releases/values.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { untilResolved } from '../waits.js';
import { lookInside } from './inside.js';

const CONSOLE_LOG = 'guest-console-log';

export function lookInsideCluster({ metadata: { namespace }, spec }: MachineDeployment, node?: string): Step[] {
  const cluster = spec?.clusterName;
  if (!cluster) return [];
  return node
    ? lookInside(namespace, cluster, `Read why node ${node} is not Ready,`, args`describe node ${node}`)
    : lookInside(
        namespace,
        cluster,
        'List the nodes, their certificate requests and the pods',
        args`get nodes,csr,pods -A -o wide`,
      );
}

/** Cozystack turns the console log off unless a group asks for it. */
export function readConsole(snapshot: Snapshot, machine: Machine): Step {
  const { namespace } = machine.metadata;
  const { name, launchers } = vmOf(snapshot, machine);
  const logging = launchers.find(({ spec }) =>
    [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])].some((container) => container.name === CONSOLE_LOG),
  );
  const what = `the console of worker ${namespace}/${name} for errors in DNS, image pulls or reaching the API server.`;
  return logging
    ? step(`Read ${what}`, showLog(logging, { container: CONSOLE_LOG, tail: 100 }))
    : step(`Watch ${what}`, byHand(virtctl`-n ${namespace} console ${name}`));
}

const untilWorkersJoin = (group: MachineDeployment) =>
  step(`Wait for the workers of node group ${pathOf(group)} to join.`, untilResolved(20));

/** A finished Job is removed after ten minutes, and only an upgrade makes it again. */
export function rerunTemplateJob(group: MachineDeployment, run: Run): Step[] {
  const { namespace, name } = group.metadata;
  const release = releaseRefOf(group) ?? HelmRelease.ref(namespace, group.spec?.clusterName ?? name);
  return [
    disruptive(
      `Force an upgrade of release ${pathOf(release)}, which runs the talos-reconcile Job of node group ${name} again.`,
      requestReconcile(release, run, 'forceAt'),
    ),
    untilWorkersJoin(group),
  ];
}

/** Before Cozystack 1.6 the chart fixes the timeout at ten minutes. */
export function allowSlowerStart(
  group: MachineDeployment,
  timeout: string | undefined,
  { snapshot, version }: Run,
): Step | undefined {
  const application = applicationOf(snapshot, group);
  if (!application || !version || !isAtLeast(version, '1.6.0')) return undefined;
  const nodeStartupTimeout = `${Math.ceil((2 * (parseDuration(timeout) ?? 10 * MINUTE)) / MINUTE)}m`;
  const isOwnApplication = application.kind === 'KubernetesNodes';
  return disruptive(
    `Give the workers of ${application.kind} ${application.name} ${nodeStartupTimeout} to join. This starts a Helm upgrade${isOwnApplication ? '' : "; a group's own nodeStartupTimeout overrides it"}.`,
    setValues(
      applicationOrigin(application),
      isOwnApplication ? { nodeStartupTimeout } : { nodeHealthCheck: { nodeStartupTimeout } },
    ),
    { onlyIf: 'the workers are merely slow, as with a slow image import' },
  );
}

export const deleteMachine = (machine: Machine, onlyIf: string): Step =>
  step(`Have Machine ${pathOf(machine)} replaced. Its VM and that VM's own disks are deleted.`, deleteObject(machine), {
    onlyIf,
  });

export const replaceMachine = (group: MachineDeployment, machine: Machine): Step[] => [
  deleteMachine(machine, 'the cause is fixed, and the worker has still not come back'),
  untilWorkersJoin(group),
];
