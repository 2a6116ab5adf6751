import { isServing } from '../../facts/pods/readiness.js';
import type { MariaDB } from '../../resources/kinds/applications.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { nameOf } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { mergePatch } from '../changes.js';
import { disruptive } from '../step.js';
import type { Step } from '../step.js';
import { awaitRecovery } from './operators.js';

/** The operator unlocks the old primary only if that is Ready. Past the wait for replicas, two servers could take writes. */
export function cancelSwitchover(server: MariaDB, snapshot: Snapshot): Step[] {
  const { currentPrimary, currentPrimaryPodIndex: podIndex } = server.status ?? {};
  const primary = snapshot.get(Pod, server.metadata.namespace, currentPrimary);
  if (podIndex === undefined || !primary || !isServing(primary)) return [];
  return [
    disruptive(
      `Cancel the switchover of ${nameOf(server)}, so that ${currentPrimary} takes writes again.`,
      mergePatch(server, { spec: { replication: { primary: { podIndex } } } }),
      { onlyIf: `the log of mariadb-operator shows the switchover of ${server.metadata.name} failing in "Wait sync"` },
    ),
    awaitRecovery(server, 5),
  ];
}
