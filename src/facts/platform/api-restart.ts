import { conditionOf } from '../../resources/conditions.js';
import { CONFIG_HASH } from '../../resources/config-hash.js';
import type { Deployment, Pod } from '../../resources/kinds/workloads.js';
import { annotationOf } from '../../resources/object.js';
import { earliest, latest } from '../../support/time.js';
import { isUnready } from '../pods/readiness.js';
import type { Run } from '../run.js';
import { apiPods, missedDeadline, serversOf, stampedAt, stampOf } from './api-config.js';
import type { Server } from './api-config.js';
import { API, componentOf, SYSTEM_DEPLOYMENTS, SYSTEM_PODS } from './components.js';

/** Here and not beside the check, because every remedy that restarts the api must draw its line at the same place. */
export const API_CONFIG = {
  id: 'config-stale',
  thresholds: {
    settle: { default: '5m', meaning: 'How long after a write to a definition the api must have caught up.' },
    startMargin: { default: '60s', meaning: "How soon after a container's start a write still counts as read." },
    rollout: { default: '10m', meaning: 'How long a rollout of cozystack-api may take.' },
  },
} as const;

export const API_RESTART_NEEDS = [SYSTEM_DEPLOYMENTS, SYSTEM_PODS];

const RESTARTED_AT = 'kubectl.kubernetes.io/restartedAt';

/** A rollout of cozystack-api that has not yet replaced every pod that serves. */
export interface ApiRestart {
  /** `rolling` ends by itself. Another restart cures none of the three. */
  readonly state: 'rolling' | 'stuck' | 'paused';
  readonly since?: string;
  /** The pods from before it, which still answer with the definitions that they read then. */
  readonly old: readonly Server[];
  readonly unready: readonly Pod[];
}

/** Tells of a change that leaves no annotation, such as a new image, and serves when the pods were not read. */
const hasOldReplicas = (api: Deployment) =>
  conditionOf(api, 'Progressing') !== undefined && (api.status?.replicas ?? 0) > (api.status?.updatedReplicas ?? 0);

function findRestart(api: Deployment, run: Run): ApiRestart | undefined {
  const { snapshot, age } = run;
  const asked = api.spec?.template?.metadata?.annotations?.[RESTARTED_AT];
  const stamp = stampOf(api);
  const servers = serversOf(snapshot);
  const unstamped = servers.filter(({ pod }) => stamp && annotationOf(pod, CONFIG_HASH) !== stamp);
  const unrestarted = servers.filter(
    ({ pod, startedAt }) => asked && annotationOf(pod, RESTARTED_AT) !== asked && age(startedAt) > age(asked),
  );
  const old = servers.filter((server) => unstamped.includes(server) || unrestarted.includes(server));
  if (old.length === 0 && !hasOldReplicas(api)) return undefined;
  const unready = apiPods(snapshot).filter(isUnready);
  const since =
    latest([unstamped.length > 0 ? stampedAt(api) : undefined, unrestarted.length > 0 ? asked : undefined]) ??
    conditionOf(api, 'Progressing')?.lastUpdateTime ??
    earliest(unready.map(({ metadata }) => metadata.creationTimestamp));
  const isStuck = missedDeadline(api) || age(since) > run.limitsOf(API_CONFIG).rollout;
  return { state: api.spec?.paused ? 'paused' : isStuck ? 'stuck' : 'rolling', since, old, unready };
}

/** The restart of cozystack-api that is under way or stuck, if any. It reads API_RESTART_NEEDS. */
export function apiRestartOf(run: Run): ApiRestart | undefined {
  const api = componentOf(run.snapshot, API);
  return api && run.once(findRestart, api);
}
