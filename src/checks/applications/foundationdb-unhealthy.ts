import { broken, HEALTHY, resting, statusWrittenAt, unanswered, working } from '../../resources/health.js';
import type { Health } from '../../resources/health.js';
import { FoundationDBCluster } from '../../resources/kinds/applications.js';
import { earliest, formatTime, SECOND } from '../../support/time.js';
import { listOf } from '../../support/words.js';
import { statusCheck } from '../status.js';

const LAST_SECOND = 2 ** 32;

function troubledGroups({ status }: FoundationDBCluster) {
  return (status?.processGroups ?? []).flatMap(({ processGroupID, processGroupConditions = [] }) =>
    processGroupConditions.map(({ type, timestamp = 0 }) => ({
      text: `${processGroupID} (${type})`,
      since: timestamp > 0 && timestamp < LAST_SECOND ? formatTime(timestamp * SECOND) : undefined,
    })),
  );
}

/** The operator leaves out each flag that is false, and dates only the conditions of process groups. */
function healthOf(cluster: FoundationDBCluster): Health {
  const { metadata, spec, status } = cluster;
  if (spec?.skip) return resting('skipped by its operator');
  if (!status) return unanswered(cluster);
  const groups = troubledGroups(cluster);
  const facts = groups.length > 0 ? [`Process groups in trouble: ${listOf(groups.map(({ text }) => text))}.`] : [];
  const since = earliest([statusWrittenAt(cluster), ...groups.map((group) => group.since)]);
  if (!status.health?.available) {
    const details = { means: 'is not available', isOutage: true, facts };
    return status.configured
      ? broken('its operator cannot reach a working database', since, details)
      : working('the database has not been configured', metadata.creationTimestamp, details);
  }
  if (!status.health.fullReplication)
    return working('some data has fewer copies than it should', since, { means: 'is not fully replicated', facts });
  const { reconciled, ...pending } = status.generations ?? { reconciled: metadata.generation };
  if (reconciled === metadata.generation || Object.keys(pending).length === 0) return HEALTHY;
  return working(listOf(Object.keys(pending)), since, { means: 'is not reconciled', facts });
}

export const foundationdbUnhealthy = statusCheck({
  id: 'foundationdb-unhealthy',
  area: 'applications',
  title: 'FoundationDB is unavailable or degraded',
  explanation: {
    detects:
      'A FoundationDBCluster that is not available, which is critical, or that stays short of full replication or of its spec.',
    why: 'Its pods have no probe that asks the database, so they are Ready while it serves nothing.',
    lookAlikes: 'A new cluster, data that moves after a change, and a cluster with spec.skip.',
    remedy: 'Bring back the process groups that it names, coordinators first.',
    never: 'Do not delete claims or remove process groups while it is unavailable: they may hold the last copy.',
  },
  kinds: [FoundationDBCluster],
  health: healthOf,
  severity: 'warning',
  working: '1h',
  pods: ({ metadata }) => ({ 'foundationdb.org/fdb-cluster-name': metadata.name }),
  controller: {
    name: 'the FoundationDB operator',
    namespace: 'cozy-foundationdb-operator',
    labels: 'app.kubernetes.io/name=fdb-operator',
    container: 'manager',
  },
});
