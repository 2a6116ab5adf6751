import { EndpointSlice } from '../../../src/resources/kinds/network.js';
import { PersistentVolumeClaim } from '../../../src/resources/kinds/storage.js';
import { Service } from '../../../src/resources/kinds/network.js';
import { Node } from '../../../src/resources/kinds/node.js';
import { VirtualMachineInstance } from '../../../src/resources/kinds/kubevirt.js';
import { ReplicaSet } from '../../../src/resources/kinds/workloads.js';
import { ago, condition, conditions, created, labels, object, ownedBy, patched } from './object.js';
import type { Raw } from './object.js';
import { deployment, pod } from './workloads.js';

export const readyNode = (name: string, ...patches: Raw[]) =>
  object(Node, name, conditions(condition('Ready', 'True', '9d')), ...patches);

export const silentNode = (name: string, since = '30m', ...patches: Raw[]) =>
  readyNode(
    name,
    conditions(condition('Ready', 'Unknown', since, 'NodeStatusUnknown', 'Kubelet stopped posting node status.')),
    ...patches,
  );

export const cordoned = (since: string) => ({
  spec: {
    unschedulable: true,
    taints: [{ key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule', timeAdded: ago(since) }],
  },
});

export const onNode = (nodeName: string) => ({ spec: { nodeName } });
export const deleting = (since: string, ...finalizers: string[]) => ({
  metadata: { deletionTimestamp: ago(since), finalizers },
});
export const mounting = (claimName: string) => ({
  spec: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] },
});

/** Patches for a pod. */
export const unready = (since: string, container: Raw = {}) =>
  patched(conditions(condition('PodScheduled', 'True', since), condition('Ready', 'False', since)), {
    status: {
      containerStatuses: [{ name: 'main', ready: false, restartCount: 0, state: { running: {} }, ...container }],
    },
  });

export const waiting = (since: string, reason: string, message?: string) =>
  patched(unready(since, { state: { waiting: { reason, message } } }), created(since), {
    status: { phase: 'Pending' },
  });

export const creating = (since: string) => waiting(since, 'ContainerCreating');

export const crashing = (since: string, exit: Raw = {}, backOff = '5m0s') =>
  unready(since, {
    restartCount: 14,
    state: { waiting: { reason: 'CrashLoopBackOff', message: `back-off ${backOff} restarting failed container=main` } },
    lastState: { terminated: { exitCode: 1, reason: 'Error', startedAt: ago('70s'), finishedAt: ago('1m'), ...exit } },
  });

export const unschedulable = (since: string, message: string) =>
  patched(created(since), conditions(condition('PodScheduled', 'False', since, 'Unschedulable', message)), {
    spec: { nodeName: undefined },
    status: { phase: 'Pending', containerStatuses: undefined },
  });

/** A Deployment, its ReplicaSet and one pod for each patch, with counts that agree. */
export function deployed(path: string, podPatches: Raw[], replicas = podPatches.length): Raw[] {
  const app = labels({ app: path.split('/').at(-1), 'pod-template-hash': 'abc' });
  const owner = deployment(path);
  const set = object(ReplicaSet, `${path}-abc`, ownedBy(owner));
  const pods = podPatches.map((patch, index) => pod(`${path}-abc-${index}`, app, ownedBy(set), patch));
  const live = pods.filter(({ metadata, status }) => !metadata.deletionTimestamp && status.phase !== 'Failed');
  const readyReplicas = live.filter(({ status }) =>
    status.conditions.some((one: Raw) => one.type === 'Ready' && one.status === 'True'),
  ).length;
  const counts = { spec: { replicas }, status: { replicas: live.length, readyReplicas } };
  return [patched(owner, counts), patched(set, counts), ...pods];
}

/** A Deployment whose only pod the API server refuses. */
export const refused = (path: string, message: string, since = '10m') =>
  deployed(path, [], 1).map((one) =>
    patched(one, conditions(condition('ReplicaFailure', 'True', since, 'FailedCreate', message))),
  );

/** The same with a Service and its endpoints. */
export function served(path: string, podPatches: Raw[]): Raw[] {
  const name = path.split('/').at(-1);
  const workload = deployed(path, podPatches);
  const endpoints = workload.slice(2).map(({ metadata, status }) => ({
    targetRef: { kind: 'Pod', name: metadata.name },
    conditions: { ready: status.conditions.at(-1).status === 'True' },
  }));
  return [
    ...workload,
    object(Service, path, { spec: { selector: { app: name } } }),
    object(EndpointSlice, `${path}-x`, labels({ 'kubernetes.io/service-name': name }), { endpoints }),
  ];
}

export const claimIn = (phase: string, path: string, ...patches: Raw[]) =>
  object(
    PersistentVolumeClaim,
    path,
    {
      spec: {
        accessModes: ['ReadWriteOnce'],
        storageClassName: 'replicated',
        resources: { requests: { storage: '10Gi' } },
      },
    },
    { spec: { volumeName: phase === 'Pending' ? undefined : 'pvc-1' }, status: { phase } },
    ...patches,
  );

export const instanceOn = (nodeName: string, path: string, ...patches: Raw[]) =>
  object(
    VirtualMachineInstance,
    path,
    { status: { phase: 'Running', nodeName } },
    conditions(condition('Ready', 'True')),
    ...patches,
  );
