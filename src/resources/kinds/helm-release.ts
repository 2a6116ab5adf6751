import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { status } from '../object.js';
import { flag, number, open, scalar, text } from '../shape.js';
import { RELEASE_VALUES } from './values.js';

const REFERENCE = { apiVersion: text, kind: text, name: text, namespace: text } as const;
const ACTION = {
  timeout: text,
  disableWait: flag,
  disableWaitForJobs: flag,
  disableHooks: flag,
  force: flag,
  crds: text,
  strategy: { name: text, retryInterval: text },
  remediation: { retries: number, strategy: text, remediateLastFailure: flag },
} as const;

export const HEALTH_CHECK = { apiVersion: text, kind: text, current: text, inProgress: text, failed: text } as const;

export const HelmRelease = defineKind({
  apiVersion: 'helm.toolkit.fluxcd.io/v2',
  kind: 'HelmRelease',
  plural: 'helmreleases',
  keepsWriters: true,
  fields: {
    spec: {
      chartRef: REFERENCE,
      chart: { spec: { chart: text, version: scalar, sourceRef: REFERENCE } },
      releaseName: text,
      targetNamespace: text,
      storageNamespace: text,
      kubeConfig: { secretRef: { name: text }, configMapRef: { name: text } },
      dependsOn: [{ name: text, namespace: text, readyExpr: text }],
      interval: text,
      timeout: text,
      maxHistory: number,
      suspend: flag,
      install: ACTION,
      upgrade: ACTION,
      rollback: ACTION,
      waitStrategy: { name: text },
      healthCheckExprs: [HEALTH_CHECK],
      valuesFrom: [{ kind: text, name: text, valuesKey: text, optional: flag }],
      values: RELEASE_VALUES,
    },
    status: status({
      failures: number,
      installFailures: number,
      upgradeFailures: number,
      helmChart: text,
      history: [
        open({
          version: number,
          status: text,
          action: text,
          chartName: text,
          chartVersion: text,
          configDigest: text,
          firstDeployed: text,
          lastDeployed: text,
        }),
      ],
      inventory: { entries: [{ id: text, v: text }] },
      lastAttemptedGeneration: number,
      lastAttemptedRevision: text,
      lastAttemptedRevisionDigest: text,
      lastAttemptedConfigDigest: text,
      lastAttemptedReleaseAction: text,
      lastAttemptedReleaseActionDuration: text,
    }),
  },
});
export type HelmRelease = ObjectOf<typeof HelmRelease>;
