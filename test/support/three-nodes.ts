import { PodDisruptionBudget } from '../../src/resources/kinds/budget.js';
import { KubeVirt } from '../../src/resources/kinds/kubevirt.js';
import { PersistentVolume } from '../../src/resources/kinds/storage.js';
import { DaemonSet, StatefulSet } from '../../src/resources/kinds/workloads.js';
import { claimIn, deployed, instanceOn, mounting, onNode, readyNode } from './builders/cluster.js';
import { condition, conditions, labels, NOW, object, ownedBy, patched } from './builders/object.js';
import type { Raw } from './builders/object.js';
import { etcd, etcdMember, instance, linstorCluster, postgres, satellite } from './builders/services.js';
import { linstorPod, reactor, scraping } from './builders/storage.js';
import { cozystack, pod } from './builders/workloads.js';

// A healthy Cozystack on three nodes, with all that looks like an obstacle to a reboot and is none.

export const NODES = ['node-1', 'node-2', 'node-3'];
const HOST = 'kubernetes.io/hostname';

export const addressOf = (name: string) => `192.0.2.${name.at(-1)}`;
const reachableAt = (ip: string) => ({ status: { podIP: ip, podIPs: [{ ip }] } });

export const machine = (name: string, ...patches: Raw[]) =>
  readyNode(
    name,
    labels({ [HOST]: name, 'kubevirt.io/schedulable': 'true' }),
    {
      status: {
        addresses: [{ type: 'InternalIP', address: addressOf(name) }],
        allocatable: { cpu: '16', memory: '64Gi', pods: '110' },
        nodeInfo: { osImage: 'Talos (v1.12.6)', kubeletVersion: 'v1.34.3' },
      },
    },
    ...patches,
  );

export const requesting = (memory: string, cpu = '1') => ({
  spec: { containers: [{ name: 'main', resources: { requests: { memory, cpu } } }] },
});

export const budget = (path: string, matchLabels: Raw, healthy: number, desired: number, expectedPods = healthy) =>
  object(PodDisruptionBudget, path, {
    spec: { selector: { matchLabels }, minAvailable: desired },
    status: {
      observedGeneration: 1,
      currentHealthy: healthy,
      desiredHealthy: desired,
      expectedPods,
      disruptionsAllowed: Math.max(0, healthy - desired),
    },
  });

/** An instance, its launcher, and the closed budget that KubeVirt may keep over it. */
export function vmOn(node: string, path: string, memory = '8Gi', ...patches: Raw[]): Raw[] {
  const [namespace, name] = path.split('/');
  const migratable = conditions(condition('Ready', 'True'), condition('LiveMigratable', 'True'));
  const vm = instanceOn(node, path, migratable, ...patches);
  const own = { 'kubevirt.io/created-by': vm.metadata.uid };
  const launcher = pod(
    `${namespace}/virt-launcher-${name}`,
    labels({ 'kubevirt.io': 'virt-launcher', ...own }),
    ownedBy(vm),
    onNode(node),
    requesting(memory),
    { spec: { nodeSelector: { 'kubevirt.io/schedulable': 'true' } } },
  );
  return [vm, launcher, budget(`${namespace}/kubevirt-disruption-budget-${name}`, own, 1, 1)];
}

export const workerOf = (cluster: string) =>
  patched(labels({ 'cluster.x-k8s.io/cluster-name': cluster }), { spec: { evictionStrategy: 'External' } });

/** A claim whose volume exists on one node alone. */
export const localClaim = (path: string, node: string): Raw[] => {
  const volumeName = `pvc-${path.split('/')[1]}`;
  const matchExpressions = [{ key: HOST, operator: 'In', values: [node] }];
  return [
    claimIn('Bound', path, { spec: { storageClassName: 'local', volumeName } }),
    object(PersistentVolume, volumeName, {
      spec: { nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions }] } } },
    }),
  ];
};

/** A member on each of these nodes, with a local volume. */
export function statefulOn(path: string, nodes: string[]): Raw[] {
  const set = object(StatefulSet, path, { spec: { replicas: nodes.length } });
  const name = path.split('/')[1];
  const member = (node, index) => [
    pod(`${path}-${index}`, labels({ app: name }), ownedBy(set), onNode(node), mounting(`${name}-${index}`)),
    ...localClaim(`${path}-${index}`, node),
  ];
  return [set, ...nodes.flatMap(member)];
}

function agents(path: string, ...patches: Raw[]): Raw[] {
  const set = object(DaemonSet, path);
  return [set, ...NODES.map((node) => pod(`${path}-${node}`, ownedBy(set), onNode(node), ...patches))];
}

export const apart = (app: string) => ({
  spec: {
    affinity: {
      podAntiAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: [
          { labelSelector: { matchLabels: { app } }, topologyKey: HOST },
        ],
      },
    },
  },
});

function platform(): Raw[] {
  const masters = NODES.map((name) => machine(name, labels({ 'node-role.kubernetes.io/control-plane': '' })));
  const onFirstTwo = (...patches) => NODES.slice(0, 2).map((node) => patched(onNode(node), ...patches));
  const plunger = patched(labels({ 'app.kubernetes.io/name': 'kube-ovn-plunger' }), reachableAt('192.0.2.80'));
  return [
    cozystack('1.6.2'),
    ...masters,
    ...masters.map((node) =>
      pod(`kube-system/kube-apiserver-${node.metadata.name}`, ownedBy(node), onNode(node.metadata.name)),
    ),
    ...agents('cozy-cilium/cilium'),
    ...agents('cozy-kubevirt/virt-handler', labels({ 'kubevirt.io': 'virt-handler' })),
    object(KubeVirt, 'cozy-kubevirt/kubevirt', { spec: { configuration: { evictionStrategy: 'LiveMigrate' } } }),
    ...deployed('cozy-kubevirt/virt-controller', onFirstTwo(labels({ 'kubevirt.io': 'virt-controller' }))),
    budget('cozy-kubevirt/virt-controller-pdb', { 'kubevirt.io': 'virt-controller' }, 2, 1),
    ...deployed('cozy-postgres-operator/cnpg', [labels({ 'app.kubernetes.io/name': 'cloudnative-pg' })]),
    ...deployed(
      'cozy-kubeovn/ovn-central',
      NODES.map((node) => patched(onNode(node), apart('ovn-central'))),
    ),
    ...deployed('cozy-kubeovn/plunger', [plunger]),
    linstorCluster(),
    ...NODES.flatMap((node) => {
      const set = object(DaemonSet, `cozy-linstor/linstor-satellite.${node}`);
      return [satellite(node), set, linstorPod('satellite', node, ownedBy(set), reachableAt(addressOf(node)))];
    }),
  ];
}

function tenants(): Raw[] {
  const database = postgres();
  const role = (name: string) => ({ 'cnpg.io/cluster': 'postgres-db', 'cnpg.io/instanceRole': name });
  const member = (name: string) => ownedBy(object({ ...etcd(), kind: 'EtcdMember' } as never, `tenant-root/${name}`));
  return [
    etcd(),
    ...NODES.map((node, index) => etcdMember(index, onNode(node), member(`etcd-${index}`))),
    budget('tenant-root/etcd', { 'etcd-operator.cozystack.io/cluster': 'etcd' }, 3, 2),
    ...statefulOn('tenant-root/vmstorage', NODES.slice(0, 2)),
    ...statefulOn('tenant-a/rabbitmq', NODES),
    database,
    instance(1, labels(role('primary')), ownedBy(database)),
    instance(2, labels(role('replica')), ownedBy(database), onNode('node-2')),
    budget('tenant-a/postgres-db-primary', role('primary'), 1, 1),
    ...NODES.flatMap((node, index) => vmOn(node, `tenant-a/web-${index + 1}`)),
    ...vmOn('node-1', 'tenant-a/shop-md0-a', '4Gi', workerOf('shop')),
    ...vmOn('node-2', 'tenant-a/shop-md0-b', '4Gi', workerOf('shop')),
    claimIn('Bound', 'tenant-a/disk'),
    object(PersistentVolume, 'pvc-1', {
      spec: { csi: { driver: 'linstor.csi.linbit.com' }, claimRef: { namespace: 'tenant-a', name: 'disk' } },
    }),
  ];
}

/** The whole cluster, with patches by name or `Kind/name`. Null takes an object out. */
export function threeNodes(changes: Record<string, Raw | null> = {}): Raw[] {
  const unused = new Set(Object.keys(changes));
  const objects = [...platform(), ...tenants()].flatMap((one) => {
    const key = [`${one.kind}/${one.metadata.name}`, one.metadata.name].find((name) => name in changes);
    // A bare name means a pod or a node.
    if (!key || (!key.includes('/') && !/^(Pod|Node)$/.test(one.kind))) return [one];
    unused.delete(key);
    return changes[key] === null ? [] : [patched(one, changes[key])];
  });
  if (unused.size > 0) throw new Error(`The cluster has no ${[...unused].join()}.`);
  return objects;
}

/** What the plunger says of both databases. `connected` has an entry for each member that answered. */
export const raft = (connected = [1, 1, 1], members = 3, askedAt = NOW - 30_000) =>
  ['nb', 'sb']
    .flatMap((db) => {
      const of = `db="${db}",cid="c-${db}"`;
      return [
        `ovn_cluster_members_expected{${of}} 3`,
        `ovn_cluster_members_observed{${of}} ${members}`,
        `ovn_ops_snapshot_timestamp_seconds{${of}} ${askedAt / 1000}`,
        ...connected.map((value, at) => `ovn_member_connected{${of},sid="s${at}",ip="192.0.2.${at + 1}"} ${value}`),
      ];
    })
    .join('\n') + '\n';

/** What each satellite says of volume pvc-1. A replica that is `down` is not up since its node's boot. */
export function drbd(states: Record<string, Raw | 'down'> = {}, nodes = NODES): Record<string, string> {
  const answerOf = (node: string) => {
    const state = states[node] ?? {};
    if (state === 'down' || !nodes.includes(node)) return reactor({});
    const links = nodes.flatMap((peer) =>
      peer === node ? [] : [[peer, states[peer] === 'down' ? 'Connecting' : 'Connected']],
    );
    return reactor({ 'pvc-1': patched({ peers: Object.fromEntries(links) }, state) });
  };
  return Object.fromEntries(NODES.map((node) => [node, answerOf(node)]));
}

/** For `reportOf`. */
export const metricsOf = (satellites: Record<string, string | Error> = drbd(), plunger: string | Error = raft()) => ({
  metrics: { ...scraping(satellites).metrics, 'cozy-kubeovn/plunger-abc-0': plunger },
});

/** The same for a live test's `serve`. */
export const pagesOf = (satellites = drbd(), plunger = raft()) => ({
  ...Object.fromEntries(NODES.map((node) => [`${addressOf(node)}:9942/metrics`, satellites[node]])),
  '192.0.2.80:8080/metrics': plunger,
});
