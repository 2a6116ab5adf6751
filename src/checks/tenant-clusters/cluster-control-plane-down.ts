import { podFact } from '../../facts/pods/pod-state.js';
import { unreadyOf } from '../../facts/pods/readiness.js';
import type { Run } from '../../facts/run.js';
import { nodeGroupsOf } from '../../facts/tenant-clusters/tenant-cluster.js';
import { inspect } from '../../remedies/pods/inspect.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { describeCondition } from '../../resources/conditions.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import {
  DataStore,
  MachineDeployment,
  ROOT_TENANT,
  TenantControlPlane,
} from '../../resources/kinds/tenant-clusters.js';
import { Deployment, Pod, StatefulSet } from '../../resources/kinds/workloads.js';
import { isDeleting, pathOf } from '../../resources/object.js';
import type { Condition } from '../../resources/object.js';
import { unreadySince } from '../../resources/pods.js';
import { WARNING_EVENTS, warningsAbout } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { ownedBy, withDescendants } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { unique } from '../../support/collections.js';
import { kubectl } from '../../support/shell.js';
import { earliest, latest } from '../../support/time.js';
import { causesInOperator, causesOfPods } from '../../verdicts/pods/pod-causes.js';
import { addOnsFailingWith, legacyEtcdLink } from '../../verdicts/tenant-clusters/etcd-links.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const KAMAJI_NAMESPACE = 'cozy-kamaji';
// Kamaji derives these from a Deployment that has a ready replica, but not all.
const ROLLING = new Set(['Provisioning', 'Upgrading', 'Unknown']);
// They run beside the control plane and exit when they cannot reach it.
const CLIENTS = ['kccm', 'cluster-autoscaler', 'kcsi-controller'];
const UNREACHABLE = /unreachable|dial tcp|connection refused|timeout|deadline exceeded|EOF/;

function serversOf(plane: TenantControlPlane, snapshot: Snapshot) {
  const { namespace, name } = plane.metadata;
  const deployment = snapshot.get(Deployment, namespace, name) ?? ownedBy(snapshot, plane, Deployment)[0];
  const status = deployment?.status ?? plane.status?.kubernetesResources?.deployment;
  const owned = deployment ? withDescendants(snapshot, deployment).filter((one) => Pod.is(one)) : [];
  const pods = unique([...snapshot.withLabel(Pod, namespace, 'kamaji.clastix.io/name', name), ...owned]);
  const find = (type: string): Condition | undefined => status?.conditions?.find((one) => one.type === type);
  const available = find('Available');
  const progressing = find('Progressing');
  return {
    deployment,
    ready: status?.readyReplicas ?? 0,
    down: unreadyOf(pods).filter((pod) => pod.status?.phase !== 'Failed'),
    unavailable: available?.status === 'False' ? available : undefined,
    rollout: progressing?.reason === 'NewReplicaSetAvailable' ? undefined : progressing,
  };
}

/** The state itself carries no time. */
function sinceOf(plane: TenantControlPlane, state: string, servers: ReturnType<typeof serversOf>) {
  const { creationTimestamp, managedFields = [] } = plane.metadata;
  const { deployment, version } = plane.status?.kubernetesResources ?? {};
  const downTimes = servers.down.map(unreadySince);
  const unavailableSince = servers.unavailable?.lastTransitionTime;
  if (state === 'NotReady')
    return unavailableSince ?? earliest(downTimes) ?? deployment?.lastUpdate ?? creationTimestamp;
  if (state === 'Provisioning' && !version?.version) return creationTimestamp;
  const rolling = earliest([unavailableSince, servers.rollout?.lastUpdateTime, ...downTimes]);
  const written = latest(managedFields.map(({ time }) => time));
  const changed = rolling ?? (ROLLING.has(state) ? deployment?.lastUpdate : undefined) ?? written;
  return changed ?? (state === 'Provisioning' ? creationTimestamp : undefined);
}

function storeProblem(plane: TenantControlPlane, { snapshot, namespace }: Run): string | undefined {
  const name = plane.spec?.dataStore;
  if (snapshot.get(DataStore, undefined, name)?.status?.ready === false) return `Its DataStore ${name} is not ready.`;
  // Under -n, the stores of other tenants are not kept.
  const wasKept = !namespace || name === namespace || name === ROOT_TENANT;
  return wasKept && snapshot.isMissing(DataStore, undefined, name)
    ? `Its DataStore ${name} does not exist.`
    : undefined;
}

export const clusterControlPlaneDown = defineCheck({
  id: 'cluster-control-plane-down',
  area: 'cluster',
  title: "A tenant cluster's API server is down",
  explanation: {
    detects:
      'A TenantControlPlane that is NotReady, or stays in another state than Ready or Sleeping. It is only a warning while a replica still serves a stalled rollout, or writes are limited on purpose.',
    why: "The cluster's release stays Ready. Its workloads run on, but nothing in it can be changed, scheduled or healed, and no worker can join.",
    lookAlikes: 'A control plane that is being created or upgraded, and one that sleeps with zero replicas.',
    remedy:
      "Read the API server's log. If etcd is the cause, repair etcd and the control plane returns by itself. After etcd's CA has changed, the control plane needs a new client certificate and a restart.",
    never:
      "Do not recreate the Kubernetes application: its workers and their disks go with it. Do not delete etcd's TLS Secrets or its release.",
  },
  examines: [need(TenantControlPlane)],
  consults: [
    ...[Deployment, Pod, StatefulSet, DataStore, MachineDeployment, HelmRelease].map((kind) => need(kind)),
    WARNING_EVENTS,
  ],
  thresholds: {
    notReady: { default: '5m', meaning: 'How long it may have no ready API server.' },
    transition: { default: '30m', meaning: 'How long it may provision, upgrade or migrate.' },
  },
  subjects: ({ snapshot }) => snapshot.all(TenantControlPlane),
  examine(plane, context) {
    const { snapshot, age, ago, limits } = context;
    const state = plane.status?.kubernetesResources?.version?.status ?? 'Provisioning';
    if (isDeleting(plane) || state === 'Ready' || state === 'Sleeping') return undefined;
    const servers = serversOf(plane, snapshot);
    const since = sinceOf(plane, state, servers);
    if (age(since) < (state === 'NotReady' ? limits.notReady : limits.transition)) return undefined;

    const { namespace, name } = plane.metadata;
    const { deployment, down, ready } = servers;
    const isDown = state !== 'WriteLimited' && !(ROLLING.has(state) && ready > 0);
    const store = storeProblem(plane, context);
    const [event] = warningsAbout(snapshot, plane);
    const condition = servers.unavailable ?? servers.rollout;
    const what = state === 'NotReady' ? 'has had no ready API server' : `has had its control plane in state ${state}`;
    return {
      severity: isDown ? 'critical' : 'warning',
      summary: `Kubernetes cluster ${pathOf(plane)} ${what} for ${ago(since)}.`,
      evidence: [
        `Kamaji reports ${state}; ${ready} of ${plane.spec?.controlPlane?.deployment?.replicas ?? 2} replicas are ready.`,
        store,
        ...down.map(podFact),
        condition && `Its Deployment: ${describeCondition(condition)}`,
        event && `${event.reason}: ${event.message}`,
        !store && plane.spec?.dataStore && `Its state is in the etcd of ${plane.spec.dataStore}.`,
      ],
      remedy: [
        state === 'WriteLimited' &&
          step('Learn who set spec.writePermissions, and lift it when its reason has passed.'),
        down[0] &&
          step('See why the API server is not ready. TLS or dial errors on port 2379 point at etcd.', inspect(down[0])),
        store &&
          step(
            `Repair the etcd release of ${plane.spec?.dataStore}, which provides the DataStore. Do not reinstall it.`,
          ),
        step('Read its state and events.', describe(plane)),
        down.length === 0 && step("Read Kamaji's log.", kubectl`-n ${KAMAJI_NAMESPACE} logs deploy/kamaji --tail=100`),
      ],
      causes: [
        ...(deployment || down.length > 0
          ? causesOfPods(snapshot, down)
          : causesInOperator(snapshot, KAMAJI_NAMESPACE)),
        findingsOn(deployment),
        isDown && legacyEtcdLink(snapshot, plane.spec?.dataStore),
        store && plane.spec?.dataStore && findingsOn(HelmRelease.ref(plane.spec.dataStore, 'etcd')),
      ],
      symptoms: isDown
        ? [
            ...nodeGroupsOf(snapshot, plane).map((group) => findingsOn(group, 'cluster-workers-missing')),
            ...CLIENTS.map((client) => findingsOn(Deployment.ref(namespace, `${name}-${client}`), 'pods-failing')),
            ...addOnsFailingWith(UNREACHABLE, snapshot, namespace, name),
          ]
        : [],
    };
  },
});
