import { ApplicationDefinition } from '../../../src/resources/kinds/cozystack.js';
import { PersistentVolumeClaim } from '../../../src/resources/kinds/storage.js';
import {
  ControllerRevision,
  DataVolume,
  IP,
  VirtualMachine,
  VirtualMachineInstance,
} from '../../../src/resources/kinds/kubevirt.js';
import { condition, conditions, created, object, ownedBy, patched, renderedBy } from './object.js';
import type { Raw } from './object.js';
import { applicationRelease, CHART_VERSION, inventory, timingOutOn } from './releases.js';

const ADDRESS = { ipAddress: '10.244.1.104', macAddress: '6a:39:5a:54:a4:61' };

export const PINNED = {
  metadata: {
    annotations: {
      'ovn.kubernetes.io/ip_address': ADDRESS.ipAddress,
      'ovn.kubernetes.io/mac_address': ADDRESS.macAddress,
    },
  },
};

export interface VmOptions {
  /** A patch of the template that the VM started from. Default: pinned. */
  startedWith?: Raw;
  /** A patch of the template since then, which makes the VM lag. */
  changed?: Raw;
  /** How often the upgrade has timed out on the VM. */
  attempts?: number;
  release?: Raw;
  vm?: Raw;
  /** False for a VM that has no instance. */
  vmi?: Raw | false;
}

/** A running VMInstance application in sync. `path` is `namespace/application`. */
export function vmInstance(path: string, { startedWith = PINNED, changed, attempts, ...patches }: VmOptions = {}) {
  const [namespace, application = ''] = path.split('/');
  const name = `vm-instance-${application}`;
  const at = `${namespace}/${name}`;
  const started = patched(
    {
      metadata: { labels: { 'helm.sh/chart': `vm-instance-${CHART_VERSION.replace('+', '_')}` } },
      spec: {
        domain: { memory: { guest: '4Gi' } },
        volumes: [{ name: `disk-${application}`, dataVolume: { name: `vm-disk-${application}` } }],
      },
    },
    startedWith,
  );
  const generation = changed ? 2 : 1;
  const ready = conditions(condition('Ready', 'True', '2d'));
  const healthy = applicationRelease(at, 'VMInstance', application, {
    spec: { values: { disks: [{ name: application }] } },
  });
  const vm = object(
    VirtualMachine,
    at,
    renderedBy(healthy),
    {
      metadata: { generation },
      spec: { runStrategy: 'Always', template: patched(started, changed ?? {}) },
      status: { printableStatus: 'Running', ready: true, observedGeneration: 1, desiredGeneration: generation },
    },
    ready,
    patches.vm ?? {},
  );
  const release = patched(healthy, attempts ? timingOutOn([vm], attempts) : inventory([vm]), patches.release ?? {});
  const revisionName = `revision-start-vm-${vm.metadata.uid}-1`;
  const revision = object(ControllerRevision, `${namespace}/${revisionName}`, ownedBy(vm), {
    revision: 1,
    data: { spec: { template: started } },
  });
  const status = {
    phase: 'Running',
    nodeName: 'node-1',
    virtualMachineRevisionName: revisionName,
    interfaces: [{ ipAddress: ADDRESS.ipAddress }],
  };
  const vmi = object(VirtualMachineInstance, at, ownedBy(vm), started, { status }, ready, patches.vmi || {});
  const ip = object(IP, `${name}.${namespace}`, { spec: { namespace, podName: name, ...ADDRESS } });
  return { release, vm, vmi, revision, ip, all: [release, vm, ip, ...(patches.vmi === false ? [] : [vmi, revision])] };
}

/** The headline fault: the chart pinned the address after boot, and every upgrade since has timed out. */
export const loopingVm = (path: string, options: VmOptions = {}) =>
  vmInstance(path, { startedWith: {}, changed: PINNED, attempts: 136, ...options });

/** A patch for a VM that is not Ready. */
export const down = (printableStatus: string, since: string, ...more: Raw[]) =>
  patched(
    { status: { printableStatus, ready: undefined } },
    conditions(condition('Ready', 'False', since, 'GuestNotRunning'), ...more),
  );

export const HALTED: VmOptions = {
  vmi: false,
  vm: patched(down('Stopped', '2d'), { spec: { runStrategy: 'Halted' } }),
};

/** A VMDisk application that imports an image. `path` is `namespace/application`. */
export function vmDisk(path: string, phase = 'Succeeded', age = '30d', ...patches: Raw[]) {
  const [namespace, application = ''] = path.split('/');
  const at = `${namespace}/vm-disk-${application}`;
  const release = applicationRelease(at, 'VMDisk', application);
  const isDone = phase === 'Succeeded';
  const storage = { storageClassName: 'replicated', resources: { requests: { storage: '20Gi' } } };
  const disk = object(
    DataVolume,
    at,
    created(age),
    renderedBy(release),
    {
      spec: { source: { http: { url: 'https://images.example.org/noble.img' } }, storage },
      status: { phase, progress: isDone ? '100.0%' : 'N/A' },
    },
    conditions(condition('Ready', isDone ? 'True' : 'False', age)),
    ...patches,
  );
  const claim = object(PersistentVolumeClaim, at, created(age), ownedBy(disk), {
    spec: disk.spec.storage,
    status: { phase: isDone ? 'Bound' : 'Pending' },
  });
  return { release, disk, claim, all: [release, disk, claim] };
}

export const vmDefinition = (...patches: Raw[]) =>
  object(
    ApplicationDefinition,
    'vm-instance',
    {
      spec: {
        application: { kind: 'VMInstance', singular: 'vminstance', plural: 'vminstances', openAPISchema: '{}' },
        release: {
          prefix: 'vm-instance-',
          chartRef: { kind: 'ExternalArtifact', name: 'chart', namespace: 'cozy-system' },
        },
      },
    },
    ...patches,
  );
