import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { status } from '../object.js';
import { LABEL_SELECTOR } from '../selectors.js';
import { flag, number, open, scalar, text } from '../shape.js';
import type { Infer } from '../shape.js';
import { POD_SPEC, POD_TEMPLATE } from './pod-spec.js';

const CONTAINER_STATE = {
  waiting: { reason: text, message: text },
  running: { startedAt: text },
  terminated: { reason: text, message: text, exitCode: number, startedAt: text, finishedAt: text },
} as const;
const CONTAINER_STATUS = {
  name: text,
  image: text,
  ready: flag,
  started: flag,
  restartCount: number,
  state: CONTAINER_STATE,
  lastState: CONTAINER_STATE,
} as const;
export type ContainerStatus = Infer<typeof CONTAINER_STATUS>;

export const Pod = defineKind({
  apiVersion: 'v1',
  kind: 'Pod',
  plural: 'pods',
  fields: {
    spec: POD_SPEC,
    status: status({
      phase: text,
      reason: text,
      message: text,
      podIP: text,
      startTime: text,
      containerStatuses: [CONTAINER_STATUS],
      initContainerStatuses: [CONTAINER_STATUS],
    }),
  },
});
export type Pod = ObjectOf<typeof Pod>;

const REPLICATED = { replicas: number, selector: LABEL_SELECTOR, template: POD_TEMPLATE } as const;
const REPLICAS = { replicas: number, readyReplicas: number, availableReplicas: number, updatedReplicas: number };

export const Deployment = defineKind({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  plural: 'deployments',
  keepsWriters: true,
  fields: {
    spec: { ...REPLICATED, paused: flag, progressDeadlineSeconds: number, strategy: open({ type: text }) },
    status: status(REPLICAS),
  },
});
export type Deployment = ObjectOf<typeof Deployment>;

export const ReplicaSet = defineKind({
  apiVersion: 'apps/v1',
  kind: 'ReplicaSet',
  plural: 'replicasets',
  fields: {
    spec: { replicas: number, selector: LABEL_SELECTOR },
    status: status({ ...REPLICAS, fullyLabeledReplicas: number }),
  },
});
export type ReplicaSet = ObjectOf<typeof ReplicaSet>;

export const StatefulSet = defineKind({
  apiVersion: 'apps/v1',
  kind: 'StatefulSet',
  plural: 'statefulsets',
  fields: {
    spec: {
      ...REPLICATED,
      podManagementPolicy: text,
      updateStrategy: { type: text, rollingUpdate: { partition: number, maxUnavailable: scalar } },
    },
    status: status({ ...REPLICAS, currentReplicas: number, currentRevision: text, updateRevision: text }),
  },
});
export type StatefulSet = ObjectOf<typeof StatefulSet>;

export const DaemonSet = defineKind({
  apiVersion: 'apps/v1',
  kind: 'DaemonSet',
  plural: 'daemonsets',
  fields: {
    spec: { selector: LABEL_SELECTOR, template: POD_TEMPLATE },
    status: status({
      desiredNumberScheduled: number,
      currentNumberScheduled: number,
      updatedNumberScheduled: number,
      numberAvailable: number,
      numberReady: number,
    }),
  },
});
export type DaemonSet = ObjectOf<typeof DaemonSet>;

export const Job = defineKind({
  apiVersion: 'batch/v1',
  kind: 'Job',
  plural: 'jobs',
  fields: {
    spec: {
      template: POD_TEMPLATE,
      suspend: flag,
      backoffLimit: number,
      completions: number,
      parallelism: number,
      activeDeadlineSeconds: number,
    },
    status: status({ active: number, succeeded: number, failed: number, startTime: text, completionTime: text }),
  },
});
export type Job = ObjectOf<typeof Job>;

export const CronJob = defineKind({
  apiVersion: 'batch/v1',
  kind: 'CronJob',
  plural: 'cronjobs',
  fields: {
    spec: { schedule: text, timeZone: text, suspend: flag, concurrencyPolicy: text, startingDeadlineSeconds: number },
    status: status({ lastScheduleTime: text, lastSuccessfulTime: text, active: [open({ name: text })] }),
  },
});
export type CronJob = ObjectOf<typeof CronJob>;
