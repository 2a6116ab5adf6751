import { linstorPart } from '../../facts/storage/linstor.js';
import { step } from '../../remedies/step.js';
import { brokenBy, byCondition, currentIf, HEALTHY, UNKNOWN } from '../../resources/health.js';
import {
  LinstorCluster,
  LinstorNodeConnection,
  LinstorSatellite,
  LinstorSatelliteConfiguration,
} from '../../resources/kinds/linstor.js';
import { nameOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { statusCheck } from '../status.js';

export const linstorUnhealthy = statusCheck<KubeObject>({
  id: 'linstor-unhealthy',
  area: 'cluster',
  title: "Piraeus cannot apply LINSTOR's settings",
  explanation: {
    detects:
      'A LinstorCluster, LinstorSatellite or LinstorSatelliteConfiguration that is not Applied, and a LinstorCluster or LinstorNodeConnection that is not Configured.',
    why: 'LINSTOR goes on with its old settings, so an upgrade, a new pool or a storage network has not taken effect.',
    lookAlikes: 'A controller or satellite that is offline, which storage-node-offline reports.',
    remedy: 'Correct the patch or property that the message names.',
    never: 'Do not delete the LinstorCluster or a LinstorSatellite to start afresh: that removes storage nodes.',
  },
  kinds: [LinstorCluster, LinstorSatellite, LinstorSatelliteConfiguration, LinstorNodeConnection],
  severity: 'warning',
  grace: '10m',
  controller: linstorPart('piraeus-operator', 'manager'),
  health(object) {
    if (object.kind === LinstorNodeConnection.kind) return byCondition(object, 'Configured');
    if (object.kind === LinstorSatelliteConfiguration.kind) return byCondition(object, 'Applied');
    if (!currentIf(object, 'Available', 'True')) return UNKNOWN;
    const isCluster = object.kind === LinstorCluster.kind;
    const unmet =
      currentIf(object, 'Applied', 'False') ?? (isCluster ? currentIf(object, 'Configured', 'False') : undefined);
    if (unmet) return brokenBy(unmet, { means: 'has settings that are not applied' });
    return currentIf(object, 'Configured', 'False') ? UNKNOWN : HEALTHY;
  },
  cure: (object) => [step(`Correct the setting of ${nameOf(object)} that its message names. The operator retries.`)],
  adds: (object, _, { snapshot }) => ({
    causes: snapshot
      .all(LinstorCluster)
      .map((cluster) => cluster !== object && findingsOn(cluster, 'storage-node-offline')),
  }),
});
