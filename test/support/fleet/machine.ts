import { ago, annotations, condition, conditions, labels, object, ownedBy, patched } from '../builders/object.js';
import type { Raw } from '../builders/object.js';
import { timingOutOn } from '../builders/releases.js';
import { pod } from '../builders/workloads.js';
import { hex, kindOf, lineage, monitorOf, own, releaseName, releaseOf, rendered, TENANT, uuid } from './parts.js';

const REVISION = kindOf('apps/v1', 'ControllerRevision');
const CDI = 'cdi.kubevirt.io';

function diskOf(name: string): Raw[] {
  const app = { kind: 'VMDisk', chart: 'vm-disk', name };
  const id = releaseName(app);
  const source = { http: { url: 'https://images.example.org/server.img' } };
  const storage = { resources: { requests: { storage: '20Gi' } }, storageClassName: 'replicated' };
  const instance = labels({ 'app.kubernetes.io/instance': id });
  const states = [
    condition('Bound', 'True', '30d', 'Bound', `PVC ${id} Bound`),
    condition('Ready', 'True', '30d'),
    condition('Running', 'False', '30d', 'Completed', 'Import Complete'),
  ];
  const volume = own(
    kindOf(`${CDI}/v1beta1`, 'DataVolume'),
    id,
    rendered(app),
    instance,
    annotations({ [`${CDI}/storage.usePopulator`]: 'true', 'vm-disk.cozystack.io/optical': 'false' }),
    {
      spec: { contentType: 'kubevirt', source, storage },
      status: { claimName: id, phase: 'Succeeded', progress: '100.0%' },
    },
    conditions(...states.map((state) => ({ ...state, lastHeartbeatTime: ago('30d') }))),
  );
  const imported = {
    createdForDataVolume: volume.metadata.uid,
    'storage.condition.running': 'false',
    'storage.condition.running.message': 'Import Complete',
    'storage.condition.running.reason': 'Completed',
    'storage.contentType': 'kubevirt',
    'storage.pod.phase': 'Succeeded',
    'storage.pod.restarts': '0',
    'storage.populator.progress': '100.0%',
    'storage.usePopulator': 'true',
  };
  const dataSource = { apiGroup: CDI, kind: 'VolumeImportSource', name: `volume-import-source-${volume.metadata.uid}` };
  const accessModes = ['ReadWriteMany'];
  const claim = own(
    kindOf('v1', 'PersistentVolumeClaim'),
    id,
    rendered(app),
    lineage(app),
    instance,
    ownedBy(volume),
    annotations(Object.fromEntries(Object.entries(imported).map(([key, value]) => [`${CDI}/${key}`, value]))),
    {
      metadata: { finalizers: ['kubernetes.io/pvc-protection'] },
      spec: {
        ...storage,
        accessModes,
        dataSource,
        dataSourceRef: dataSource,
        volumeMode: 'Block',
        volumeName: `pvc-${uuid(id)}`,
      },
      status: { phase: 'Bound', accessModes, capacity: { storage: '20Gi' } },
    },
  );
  const monitor = monitorOf(app, id, 0);
  const values = { optical: false, source, storage: '20Gi', storageClass: 'replicated' };
  return [releaseOf(app, values, [monitor, volume]), monitor, volume, claim];
}

const specOf = (name: string) => ({
  architecture: 'amd64',
  domain: {
    devices: { disks: [{ name, bootOrder: 1, disk: {} }], interfaces: [{ name: 'default', bridge: {} }] },
    firmware: { serial: uuid(`${name}/serial`), uuid: uuid(`${name}/firmware`) },
    machine: { type: 'q35' },
    resources: {},
  },
  networks: [{ name: 'default', pod: {} }],
  terminationGracePeriodSeconds: 30,
  volumes: [{ name, dataVolume: { name: `vm-disk-${name}` } }],
});

const RUNNING = conditions(
  condition('Ready', 'True', '30d'),
  condition('DataVolumesReady', 'True', '30d', 'AllDVsReady'),
  { type: 'LiveMigratable', status: 'True' },
  { type: 'StorageLiveMigratable', status: 'True' },
);

/** A running VM with its disk. A looping one had its address pinned after it started, and its release waits on that. */
export function machineOf(name: string, index: number, isLooping: boolean): Raw[] {
  const app = { kind: 'VMInstance', chart: 'vm-instance', name };
  const id = releaseName(app);
  const [ipAddress, macAddress] = [`10.244.1.${10 + index}`, `6a:00:00:00:00:0${index}`];
  const chartLabels = labels({
    'app.kubernetes.io/instance': id,
    'app.kubernetes.io/managed-by': 'Helm',
    'app.kubernetes.io/name': app.chart,
    'app.kubernetes.io/version': '1.0.0',
    'helm.sh/chart': 'vm-instance-0.0.0_02e914f4546f',
  });
  const migratable = annotations({ 'kubevirt.io/allow-pod-bridge-network-live-migration': 'true' });
  const observed = annotations({
    'kubevirt.io/latest-observed-api-version': 'v1',
    'kubevirt.io/storage-observed-api-version': 'v1',
  });
  const pin = annotations({ 'ovn.kubernetes.io/ip_address': ipAddress, 'ovn.kubernetes.io/mac_address': macAddress });
  const instancetype = { kind: 'VirtualMachineClusterInstancetype', name: 'u1.medium' };
  const preference = { kind: 'VirtualMachineClusterPreference', name: 'ubuntu' };
  const revisionOf = (type: Raw) => `${id}-${type.name}-v1beta1-${uuid(type.name)}-1`;
  const started = {
    instancetype,
    preference,
    runStrategy: 'Always',
    template: patched({ spec: specOf(name) }, chartLabels, migratable),
  };
  const pinned = patched(started, { template: pin });
  const generation = isLooping ? 2 : 1;

  const vm = own(kindOf('kubevirt.io/v1', 'VirtualMachine'), id, rendered(app), chartLabels, observed, RUNNING, {
    metadata: { generation, finalizers: ['kubevirt.io/virtualMachineControllerFinalize'] },
    spec: pinned,
    status: {
      created: true,
      ready: true,
      printableStatus: 'Running',
      runStrategy: 'Always',
      desiredGeneration: generation,
      observedGeneration: 1,
      instancetypeRef: { ...instancetype, controllerRevisionRef: { name: revisionOf(instancetype) } },
      preferenceRef: { ...preference, controllerRevisionRef: { name: revisionOf(preference) } },
      volumeSnapshotStatuses: [{ name, enabled: true }],
    },
  });
  const startRevision = own(REVISION, `revision-start-vm-${vm.metadata.uid}-1`, ownedBy(vm), {
    metadata: { uid: uuid(`${id}/start`) },
    revision: 1,
    data: { spec: isLooping ? started : pinned },
  });
  const typeRevision = own(REVISION, revisionOf(instancetype), ownedBy(vm), {
    metadata: { uid: uuid(`${id}/type`), labels: { 'instancetype.kubevirt.io/object-name': instancetype.name } },
    revision: 0,
    data: {
      kind: instancetype.kind,
      metadata: { name: instancetype.name },
      spec: { cpu: { guest: 1 }, memory: { guest: '4Gi' } },
    },
  });
  const phases = ['Pending', 'Scheduling', 'Scheduled', 'Running'];
  const instance = own(
    kindOf('kubevirt.io/v1', 'VirtualMachineInstance'),
    id,
    ownedBy(vm),
    chartLabels,
    migratable,
    observed,
    RUNNING,
    {
      metadata: {
        annotations: { 'kubevirt.io/vm-generation': '1' },
        finalizers: ['kubevirt.io/virtualMachineControllerFinalize', 'kubevirt.io/foregroundDeleteVirtualMachine'],
      },
      spec: patched(specOf(name), {
        evictionStrategy: 'LiveMigrate',
        domain: {
          cpu: { cores: 1, sockets: 1, maxSockets: 4, threads: 1, model: 'host-model' },
          memory: { guest: '4Gi' },
        },
      }),
      status: {
        phase: 'Running',
        nodeName: 'node-1',
        virtualMachineRevisionName: startRevision.metadata.name,
        interfaces: [{ name: 'default', infoSource: 'domain', ipAddress, ipAddresses: [ipAddress], mac: macAddress }],
        phaseTransitionTimestamps: phases.map((phase) => ({ phase, phaseTransitionTimestamp: ago('30d') })),
        volumeStatus: [
          { name, target: 'vda', persistentVolumeClaimInfo: { claimName: `vm-disk-${name}`, volumeMode: 'Block' } },
        ],
      },
    },
  );
  const launcher = pod(
    `${TENANT}/virt-launcher-${id}-${hex(5, id)}`,
    ownedBy(instance),
    chartLabels,
    lineage(app),
    migratable,
    {
      metadata: {
        uid: uuid(`${id}/launcher`),
        labels: {
          'kubevirt.io': 'virt-launcher',
          'kubevirt.io/created-by': instance.metadata.uid,
          'vm.kubevirt.io/name': id,
        },
        annotations: { 'kubevirt.io/domain': id, ...pin.metadata.annotations },
      },
      status: { podIP: ipAddress },
    },
  );
  const address = object(kindOf('kubeovn.io/v1', 'IP'), `${id}.${TENANT}`, {
    metadata: {
      uid: uuid(`${id}/ip`),
      labels: { 'ovn.kubernetes.io/node-name': 'node-1', 'ovn.kubernetes.io/subnet': 'ovn-default' },
    },
    spec: {
      namespace: TENANT,
      podName: id,
      podType: 'VirtualMachine',
      nodeName: 'node-1',
      subnet: 'ovn-default',
      ipAddress,
      v4IpAddress: ipAddress,
      macAddress,
    },
  });
  const ports = [22, 443].map((port) => ({ name: `port-${port}`, port, targetPort: port, protocol: 'TCP' }));
  const service = own(kindOf('v1', 'Service'), id, rendered(app), chartLabels, {
    spec: {
      type: 'LoadBalancer',
      clusterIP: '10.96.7.7',
      externalTrafficPolicy: 'Local',
      ports,
      selector: { 'app.kubernetes.io/instance': id },
    },
    status: { loadBalancer: { ingress: [{ ip: '203.0.113.7' }] } },
  });
  const monitor = monitorOf(app, id, 1);
  const exposed = isLooping && index === 1 ? [service] : [];
  const values = {
    instanceType: instancetype.name,
    instanceProfile: preference.name,
    runStrategy: 'Always',
    disks: [{ name }],
  };
  const release = releaseOf(app, values, [vm, monitor, ...exposed], isLooping ? timingOutOn([vm], 130) : {});
  return [
    ...diskOf(name),
    release,
    vm,
    startRevision,
    instance,
    launcher,
    address,
    monitor,
    ...exposed,
    ...(isLooping ? [typeRevision] : []),
  ];
}
