import { conditionIf, isTrue } from '../../resources/conditions.js';
import { PersistentVolumeClaim, StorageClass } from '../../resources/kinds/storage.js';
import { LinstorSatellite } from '../../resources/kinds/linstor.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { WARNING_EVENTS } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import { MOST_SUSPECTS } from '../nodes/outages.js';

export const LINSTOR_NAMESPACE = 'cozy-linstor';

/** The satellites that offer no room: those that are offline, or whose pools are not set up. */
export const idleSatellites = derived((snapshot) =>
  snapshot
    .all(LinstorSatellite)
    .filter((satellite) => !isTrue(satellite, 'Available') || conditionIf(satellite, 'Configured', 'False'))
    .slice(0, MOST_SUSPECTS),
);

export const VOLUME_NEEDS = [need(Pod), need(PersistentVolumeClaim), need(StorageClass), WARNING_EVENTS];
