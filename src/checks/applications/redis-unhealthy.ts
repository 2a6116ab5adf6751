import type { Run } from '../../facts/run.js';
import { conditionOf, isReady } from '../../resources/conditions.js';
import { broken, HEALTHY, UNKNOWN, working } from '../../resources/health.js';
import type { Health } from '../../resources/health.js';
import { RedisFailover } from '../../resources/kinds/applications.js';
import { Service } from '../../resources/kinds/network.js';
import { Pod, StatefulSet } from '../../resources/kinds/workloads.js';
import { labelOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { ownedBy } from '../../snapshot/relations.js';
import { earliest, latest } from '../../support/time.js';
import { listOf } from '../../support/words.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { statusCheck } from '../status.js';

const roleOf = (pod: Pod) => labelOf(pod, 'redisfailovers-role');
const changedAt = (pod: Pod) => conditionOf(pod, 'Ready')?.lastTransitionTime ?? pod.metadata.creationTimestamp;
const namesOf = (pods: readonly Pod[]) => listOf(pods.map(({ metadata }) => metadata.name));

/** A RedisFailover has no status. The operator labels each pod with its role, and the Service for writes selects by it. */
function healthOf({ metadata: { namespace, name, creationTimestamp } }: KubeObject, { snapshot }: Run): Health {
  const pods = ownedBy(snapshot, StatefulSet.ref(namespace, `rfr-${name}`), Pod).filter(roleOf);
  if (pods.length === 0 || !snapshot.knowsAll(Pod, { namespace })) return UNKNOWN;
  const labelled = pods.filter((pod) => roleOf(pod) === 'master');
  const masters = labelled.filter(isReady);
  if (masters.length === 1) return HEALTHY;
  if (masters.length > 1) {
    const means = `has ${masters.length} masters, which take different writes`;
    return broken(`${namesOf(masters)} are labelled master`, latest(masters.map(changedAt)), { means });
  }
  const details = { means: 'has no master', isOutage: true };
  if (labelled.length > 0)
    return broken(`its master ${namesOf(labelled)} is not Ready`, earliest(labelled.map(changedAt)), details);
  const message = `every pod is labelled a replica, so Service rfrm-${name} has no endpoint`;
  // A new pod is a replica of nothing, and is not Ready until the operator has chosen a master.
  return pods.some(isReady)
    ? broken(message, latest(pods.map(changedAt)), { ...details, isOverlooked: pods.every(isReady) })
    : working(message, latest(pods.map(changedAt)) ?? creationTimestamp, details);
}

export const redisUnhealthy = statusCheck({
  id: 'redis-unhealthy',
  area: 'applications',
  title: 'Redis has no master, or two',
  explanation: {
    detects: 'A RedisFailover of whose Ready pods none, or more than one, is labelled master.',
    why: 'The Service that takes writes selects that label. The operator moves it only while every Redis and Sentinel pod runs, so one pod that is down can keep a failover from reaching clients.',
    lookAlikes: 'A new instance, and the minute that a failover takes.',
    remedy:
      "Bring back the Redis or Sentinel pod that is down. If all run, the operator's log says why it chose no master.",
    never: 'Do not label a pod master by hand: it stays a replica, and refuses the writes.',
  },
  kinds: [RedisFailover],
  health: healthOf,
  severity: 'critical',
  working: '10m',
  pods: 'owned',
  controller: {
    name: 'redis-operator',
    namespace: 'cozy-redis-operator',
    labels: 'app.kubernetes.io/instance=redis-operator',
  },
  adds: ({ metadata: { namespace, name } }) => ({
    symptoms: [findingsOn(Service.ref(namespace, `rfrm-${name}`))],
  }),
  requires: [need(Pod)],
});
