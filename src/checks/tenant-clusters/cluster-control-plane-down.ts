import { logAbout } from '../../facts/controllers/controller.js';
import { KAMAJI } from '../../facts/controllers/data-controllers.js';
import { containerLog } from '../../facts/pods/container-log.js';
import { podFact } from '../../facts/pods/pod-state.js';
import type { Run } from '../../facts/run.js';
import {
  inStateSince,
  reportedStateOf,
  ROLLING,
  serversOf,
  stateOf,
} from '../../facts/tenant-clusters/control-plane.js';
import { lacksDataStore } from '../../facts/tenant-clusters/tenant-cluster.js';
import { readLogAbout } from '../../remedies/controllers/controller-log.js';
import { inspect } from '../../remedies/pods/inspect.js';
import { mergePatch } from '../../remedies/changes.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { describeCondition } from '../../resources/conditions.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { DataStore, MachineDeployment, TenantControlPlane } from '../../resources/kinds/tenant-clusters.js';
import { Deployment, Pod, ReplicaSet, StatefulSet } from '../../resources/kinds/workloads.js';
import { isDeleting, pathOf } from '../../resources/object.js';
import { isStuck } from '../../resources/pods.js';
import { WARNING_EVENTS, warningsAbout } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { causesInOperator, causesOfPods, POD_CAUSE_NEEDS } from '../../verdicts/pods/pod-causes.js';
import { legacyEtcdLink, symptomsOfNoApiServer } from '../../verdicts/tenant-clusters/etcd-links.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

function storeProblem(name: string | undefined, run: Run): string | undefined {
  if (run.snapshot.get(DataStore, undefined, name)?.status?.ready === false)
    return `Its DataStore ${name} is not ready.`;
  return lacksDataStore(name, run) ? `Its DataStore ${name} does not exist.` : undefined;
}

export const clusterControlPlaneDown = defineCheck({
  id: 'cluster-control-plane-down',
  area: 'cluster',
  title: "A tenant cluster's API server is down",
  explanation: {
    detects:
      'A TenantControlPlane that is NotReady, or stays in another state than Ready or Sleeping. Its Deployment counts too, since Kamaji leaves Ready standing when it cannot reach etcd. It is only a warning while a replica still serves a stalled rollout, or writes are limited on purpose.',
    why: "The cluster's release stays Ready. Its workloads run on, but nothing in it can be changed, scheduled or healed, and no worker can join.",
    lookAlikes: 'A control plane that is being created or upgraded, and one that sleeps with zero replicas.',
    remedy:
      "Read the API server's log. If etcd is the cause, repair etcd and the control plane returns by itself. After etcd's CA has changed, the control plane needs a new client certificate and a restart.",
    never:
      "Do not recreate the Kubernetes application: its workers and their disks go with it. Do not delete etcd's TLS Secrets or its release.",
  },
  examines: [need(TenantControlPlane)],
  consults: [
    ...POD_CAUSE_NEEDS,
    ...[Deployment, ReplicaSet, Pod, StatefulSet, DataStore, MachineDeployment, HelmRelease].map((kind) => need(kind)),
    WARNING_EVENTS,
  ],
  thresholds: {
    notReady: { default: '5m', meaning: 'How long it may have no ready API server.' },
    transition: { default: '30m', meaning: 'How long it may provision, upgrade or migrate.' },
  },
  subjects: ({ snapshot }) => snapshot.all(TenantControlPlane),
  examine(plane, context) {
    if (isDeleting(plane)) return undefined;
    const { snapshot, age, ago, limits } = context;
    const servers = serversOf(plane, snapshot);
    const state = stateOf(plane, servers);
    if (state === 'Ready' || state === 'Sleeping') return undefined;

    const { deployment, down, ready, unavailable, rollout, refusal } = servers;
    const since = inStateSince(plane, state, servers);
    const grace = state === 'NotReady' ? limits.notReady : limits.transition;
    // A new control plane is NotReady too, until its first replica starts.
    const hasFallen = state === 'NotReady' && plane.status?.kubernetesResources?.version?.version;
    const isFailing = hasFallen || refusal || rollout?.status === 'False' || down.some(isStuck);
    if (!since || (age(since) < grace && !isFailing)) return undefined;

    const { dataStore, controlPlane } = plane.spec ?? {};
    const isDown = state !== 'WriteLimited' && !(ROLLING.has(state) && ready > 0);
    const store = storeProblem(dataStore, context);
    const [event] = warningsAbout(snapshot, plane);
    const condition = refusal ?? unavailable ?? rollout;
    const reported = reportedStateOf(plane);
    const what = state === 'NotReady' ? 'has had no ready API server' : `has had its control plane in state ${state}`;
    return {
      severity: isDown ? 'critical' : 'warning',
      summary: `Kubernetes cluster ${pathOf(plane)} ${what} for ${ago(since)}.`,
      since,
      grace,
      logs: [containerLog(down[0], 'kube-apiserver'), logAbout(plane, KAMAJI)],
      evidence: [
        `Kamaji reports ${reported}; ${ready} of ${controlPlane?.deployment?.replicas ?? 2} replicas are ready.`,
        reported !== state && 'That state is stale: Kamaji does not update it while it cannot reach etcd, or is down.',
        store,
        ...down.map(podFact),
        condition && `Its Deployment: ${describeCondition(condition)}`,
        event && `${event.reason}: ${event.message}`,
        !store && dataStore && `Its state is in the etcd of ${dataStore}.`,
      ],
      remedy: [
        down[0]
          ? step(
              `See why API server ${pathOf(down[0])} is not ready. TLS or dial errors on port 2379 point at etcd.`,
              inspect(down[0]),
            )
          : readLogAbout(plane, KAMAJI),
        step(`Read the status and events of control plane ${pathOf(plane)}.`, describe(plane)),
        store && step(`Repair release ${dataStore}/etcd, which provides the DataStore. Do not reinstall that release.`),
        state === 'WriteLimited' &&
          step(
            `Allow writes to Kubernetes cluster ${pathOf(plane)} again.`,
            mergePatch(plane, { spec: { writePermissions: null } }),
            {
              onlyIf: 'whoever set spec.writePermissions no longer needs the limit',
            },
          ),
      ],
      causes: [
        ...(deployment || down.length > 0
          ? causesOfPods(snapshot, down)
          : causesInOperator(snapshot, KAMAJI.namespace)),
        findingsOn(deployment),
        isDown && legacyEtcdLink(snapshot, dataStore),
        store && dataStore && findingsOn(HelmRelease.ref(dataStore, 'etcd')),
      ],
      symptoms: isDown ? symptomsOfNoApiServer(plane, snapshot) : [],
    };
  },
});
