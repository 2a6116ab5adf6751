import { setTimeout as sleep } from 'node:timers/promises';
import { formatTime } from '../../../src/support/time.js';
import type { Raw } from '../../support/builders/object.js';
import type { Store } from '../support/store.js';
import { conditionOn, nextStatus } from './pod-status.js';

export const NODES = ['node-1', 'node-2', 'node-3'];
export const PROVISIONER = 'drills.example.org/volumes';

const ROOM = { cpu: '8', memory: '32Gi', pods: '110' };

/** The kubelets and a provisioner. They only write status and volumes: nothing runs, and nothing is mounted. */
export class StandIns {
  /** Their kubelets do nothing. */
  readonly poweredOff = new Set<string>();
  /** Awaited after each round that changed a pod, so that it sees every stage. */
  afterChange?: () => Promise<void>;
  readonly #stopped = new AbortController();
  #loops: Promise<void>[] = [];

  constructor(private readonly store: Store) {}

  async start(): Promise<void> {
    for (const name of NODES) {
      const metadata = { name, labels: { 'kubernetes.io/hostname': name } };
      await this.store.api('POST', '/api/v1/nodes', { metadata });
    }
    this.#loops = [
      this.#every(1500, () => this.#reportNodes()),
      this.#every(200, () => this.#runPods()),
      this.#every(500, () => this.#provision()),
    ];
  }

  async stop(): Promise<void> {
    this.#stopped.abort();
    await Promise.all(this.#loops);
  }

  async #every(period: number, round: () => Promise<void>): Promise<void> {
    while (!this.#stopped.signal.aborted) await round().then(() => sleep(period));
  }

  async #list(plural: string): Promise<Raw[]> {
    return (await this.store.api('GET', `/api/v1/${plural}`)).body.items ?? [];
  }

  /** A write that meets a newer version is refused, and made in the next round. */
  #report(path: string, { metadata: { resourceVersion } }: Raw, status: Raw) {
    return this.store.api('PATCH', `/api/v1/${path}/status`, { metadata: { resourceVersion }, status });
  }

  async #reportNodes(): Promise<void> {
    for (const node of await this.#list('nodes')) {
      if (this.poweredOff.has(node.metadata.name)) continue;
      const conditions = [
        ...['MemoryPressure', 'DiskPressure', 'PIDPressure'].map((type) => conditionOn(node, type, false)),
        conditionOn(node, 'Ready', true, 'KubeletReady'),
      ].map((condition) => ({ ...condition, lastHeartbeatTime: formatTime(Date.now()) }));
      await this.#report(`nodes/${node.metadata.name}`, node, { capacity: ROOM, allocatable: ROOM, conditions });
    }
  }

  async #runPods(): Promise<void> {
    let hasChanged = false;
    for (const pod of await this.#list('pods')) {
      const { namespace, name, deletionTimestamp } = pod.metadata;
      if (!pod.spec.nodeName || this.poweredOff.has(pod.spec.nodeName)) continue;
      const [path, status] = [`namespaces/${namespace}/pods/${name}`, nextStatus(pod)];
      if (status) await this.#report(path, pod, status);
      else if (deletionTimestamp) await this.store.api('DELETE', `/api/v1/${path}?gracePeriodSeconds=0`);
      else continue;
      hasChanged = true;
    }
    if (hasChanged) await this.afterChange?.();
  }

  async #provision(): Promise<void> {
    for (const { metadata, spec } of await this.#list('persistentvolumeclaims')) {
      const { namespace, name, uid, annotations } = metadata;
      if (spec.volumeName || annotations?.['volume.kubernetes.io/storage-provisioner'] !== PROVISIONER) continue;
      await this.store.api('POST', '/api/v1/persistentvolumes', {
        metadata: { name: `pvc-${uid}` },
        spec: {
          claimRef: { namespace, name, uid },
          storageClassName: spec.storageClassName,
          accessModes: spec.accessModes,
          capacity: spec.resources.requests,
          hostPath: { path: `/volumes/${uid}` },
        },
      });
    }
  }
}
