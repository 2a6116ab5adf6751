import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { status } from '../object.js';
import {
  annotations,
  compared,
  download,
  flag,
  freeForm,
  labels,
  mapOf,
  number,
  open,
  scalar,
  text,
} from '../shape.js';
import type { Infer } from '../shape.js';
import { HOST_DEVICES } from './values.js';

const named = compared({ name: text });
const VOLUME = compared({
  name: text,
  dataVolume: compared({ name: text, hotpluggable: flag }),
  persistentVolumeClaim: compared({ claimName: text, hotpluggable: flag }),
  containerDisk: compared({ image: text }),
  memoryDump: compared({ claimName: text }),
});
export type Volume = Infer<typeof VOLUME>;

// What is not listed, cloud-init above all, can be compared but not read.
const INSTANCE_SPEC = freeForm(
  compared({
    architecture: text,
    evictionStrategy: text,
    terminationGracePeriodSeconds: number,
    nodeSelector: labels,
    affinity: open({}),
    tolerations: [open({})],
    networks: [open({ name: text })],
    volumes: [VOLUME],
    domain: compared({
      cpu: open({ sockets: number, cores: number, threads: number, model: text }),
      memory: open({ guest: scalar }),
      resources: compared({ requests: mapOf(scalar), limits: mapOf(scalar) }),
      machine: open({}),
      devices: compared({
        disks: [compared({ name: text, disk: open({}), cdrom: open({}) })],
        interfaces: [compared({ name: text, macAddress: text, model: text })],
        gpus: [compared({ name: text, deviceName: text })],
        hostDevices: [compared({ name: text, deviceName: text })],
        filesystems: [named],
        inputs: [named],
      }),
    }),
  }),
);

const TEMPLATE = compared({
  metadata: compared({ labels, annotations: freeForm(annotations) }),
  spec: INSTANCE_SPEC,
});
export type Template = Infer<typeof TEMPLATE>;

const VM_SPEC = {
  runStrategy: text,
  running: flag,
  instancetype: { kind: text, name: text },
  preference: { kind: text, name: text },
  template: TEMPLATE,
  dataVolumeTemplates: [freeForm({ metadata: { name: text } })],
} as const;

export const VirtualMachine = defineKind({
  apiVersion: 'kubevirt.io/v1',
  kind: 'VirtualMachine',
  plural: 'virtualmachines',
  fields: {
    spec: VM_SPEC,
    status: status({
      printableStatus: text,
      created: flag,
      ready: flag,
      desiredGeneration: number,
      startFailure: open({ consecutiveFailCount: number }),
    }),
  },
});
export type VirtualMachine = ObjectOf<typeof VirtualMachine>;

export const VirtualMachineInstance = defineKind({
  apiVersion: 'kubevirt.io/v1',
  kind: 'VirtualMachineInstance',
  plural: 'virtualmachineinstances',
  fields: {
    spec: INSTANCE_SPEC,
    status: status({
      phase: text,
      nodeName: text,
      evacuationNodeName: text,
      virtualMachineRevisionName: text,
      interfaces: [open({ name: text, ipAddress: text, mac: text })],
      memory: open({ guestCurrent: scalar }),
      currentCPUTopology: open({ sockets: number, cores: number, threads: number }),
      migrationState: open({ completed: flag, failed: flag, failureReason: text, targetNode: text }),
    }),
  },
});
export type VirtualMachineInstance = ObjectOf<typeof VirtualMachineInstance>;

/** Only the revisions that hold the spec a VM was started from. */
export const ControllerRevision = defineKind({
  apiVersion: 'apps/v1',
  kind: 'ControllerRevision',
  plural: 'controllerrevisions',
  keepsName: (name) => name.startsWith('revision-start-vm-'),
  fields: { revision: number, data: { spec: VM_SPEC } },
});

const URL_SOURCE = freeForm({ url: download });

export const DataVolume = defineKind({
  apiVersion: 'cdi.kubevirt.io/v1beta1',
  kind: 'DataVolume',
  plural: 'datavolumes',
  fields: {
    spec: {
      contentType: text,
      source: {
        http: URL_SOURCE,
        s3: URL_SOURCE,
        gcs: URL_SOURCE,
        registry: URL_SOURCE,
        pvc: { namespace: text, name: text },
        snapshot: { namespace: text, name: text },
        upload: {},
        blank: {},
      },
      sourceRef: { kind: text, namespace: text, name: text },
      storage: { storageClassName: text, accessModes: [text], resources: { requests: mapOf(scalar) } },
      pvc: { storageClassName: text, accessModes: [text], resources: { requests: mapOf(scalar) } },
    },
    status: status({ phase: text, progress: text, restartCount: number, claimName: text }),
  },
});
export type DataVolume = ObjectOf<typeof DataVolume>;

/** Kube-OVN's record of an address, named `<pod or VM>.<namespace>`. */
export const IP = defineKind({
  apiVersion: 'kubeovn.io/v1',
  kind: 'IP',
  plural: 'ips',
  clusterScoped: true,
  fields: {
    spec: {
      namespace: text,
      podName: text,
      podType: text,
      subnet: text,
      nodeName: text,
      ipAddress: text,
      macAddress: text,
    },
  },
  tenantOf: (ip) => ip.spec?.namespace ?? ip.metadata.name.split('.')[1],
});

export const VirtualMachineInstanceMigration = defineKind({
  apiVersion: 'kubevirt.io/v1',
  kind: 'VirtualMachineInstanceMigration',
  plural: 'virtualmachineinstancemigrations',
  fields: {
    spec: { vmiName: text },
    status: status({
      phase: text,
      phaseTransitionTimestamps: [open({ phase: text, phaseTransitionTimestamp: text })],
      migrationState: open({ failureReason: text, targetNode: text }),
    }),
  },
});
export type VirtualMachineInstanceMigration = ObjectOf<typeof VirtualMachineInstanceMigration>;

export const KubeVirt = defineKind({
  apiVersion: 'kubevirt.io/v1',
  kind: 'KubeVirt',
  plural: 'kubevirts',
  fields: {
    spec: { configuration: { evictionStrategy: text, permittedHostDevices: HOST_DEVICES } },
    status: status({ phase: text }),
  },
});
export type KubeVirt = ObjectOf<typeof KubeVirt>;

export const CDI = defineKind({
  apiVersion: 'cdi.kubevirt.io/v1beta1',
  kind: 'CDI',
  plural: 'cdis',
  clusterScoped: true,
  fields: { status: status({ phase: text }) },
});
export type CDI = ObjectOf<typeof CDI>;
