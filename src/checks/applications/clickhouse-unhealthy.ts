import { awaitRecovery } from '../../remedies/applications/operators.js';
import { mergePatch } from '../../remedies/changes.js';
import { disruptive } from '../../remedies/step.js';
import { broken, HEALTHY, resting, statusWrittenAt, unanswered, UNKNOWN, working } from '../../resources/health.js';
import type { Health } from '../../resources/health.js';
import { ClickHouseInstallation, ClickHouseKeeperInstallation } from '../../resources/kinds/applications.js';
import { nameOf } from '../../resources/object.js';
import { statusCheck } from '../status.js';

const isOn = (value: string | number | undefined) => /^(1|true|yes|on|enabled?)$/i.test(String(value));

function healthOf(installation: ClickHouseInstallation): Health {
  const { spec, status } = installation;
  if (isOn(spec?.stop) || isOn(spec?.suspend)) return resting(isOn(spec?.stop) ? 'stopped' : 'suspended');
  if (!status?.status) return unanswered(installation);
  // The newest error comes first, and none is ever cleared.
  const [lastError] = status.errors ?? [];
  const since = statusWrittenAt(installation);
  if (status.status === 'Aborted')
    return broken(lastError ?? 'status Aborted', since, { means: 'had its last change aborted', isFinal: true });
  if (status.status !== 'InProgress') return status.status === 'Completed' ? HEALTHY : UNKNOWN;
  return working(`${status.hostsCompleted ?? 0} of ${status.hosts ?? 'its'} hosts are done`, since, {
    means: 'is still being changed',
    facts: lastError ? [`Its last recorded error, which may be older: ${lastError}`] : [],
  });
}

export const clickhouseUnhealthy = statusCheck({
  id: 'clickhouse-unhealthy',
  area: 'applications',
  title: 'A change to ClickHouse was aborted or hangs',
  explanation: {
    detects: 'A ClickHouse or Keeper installation whose status is Aborted, or stays InProgress.',
    why: 'The operator changes one host at a time and gives up at the first that fails. It does not try again until the spec changes, so hosts are left with different settings.',
    lookAlikes: 'A stopped or suspended installation, and old entries in the errors of a Completed one.',
    remedy: 'Repair the host that failed, then set a new spec.taskID, which starts another pass.',
    never: 'Do not delete the installation to have it made again: its claims go with it.',
  },
  kinds: [ClickHouseInstallation, ClickHouseKeeperInstallation],
  health: healthOf,
  severity: 'warning',
  working: '1h',
  pods: (installation) => ({
    [ClickHouseInstallation.is(installation) ? 'clickhouse.altinity.com/chi' : 'clickhouse-keeper.altinity.com/chk']:
      installation.metadata.name,
  }),
  controller: {
    name: 'the ClickHouse operator',
    namespace: 'cozy-clickhouse-operator',
    labels: 'app.kubernetes.io/name=altinity-clickhouse-operator',
    container: 'altinity-clickhouse-operator',
  },
  cure: (installation, _, { now }) => [
    disruptive(
      `Have the operator go over ${nameOf(installation)} again. Hosts whose settings differ restart, one at a time.`,
      mergePatch(installation, { spec: { taskID: `cozy-doctor-${now}` } }),
      { onlyIf: `what stopped the last pass over ${nameOf(installation)} is repaired` },
    ),
    awaitRecovery(installation, 15),
  ],
});
