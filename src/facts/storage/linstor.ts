import { conditionIf, isTrue } from '../../resources/conditions.js';
import { PersistentVolumeClaim, StorageClass } from '../../resources/kinds/storage.js';
import { LinstorSatellite } from '../../resources/kinds/linstor.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { WARNING_EVENTS } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy } from '../../support/collections.js';
import type { Controller } from '../applications/operators.js';
import { MOST_SUSPECTS } from '../nodes/outages.js';

export const LINSTOR_NAMESPACE = 'cozy-linstor';

const COMPONENT = 'app.kubernetes.io/component';
type Component = 'linstor-controller' | 'linstor-satellite' | 'linstor-csi-controller' | 'linstor-csi-node';

export const LINSTOR_PODS = need(Pod, { namespace: LINSTOR_NAMESPACE });

export const linstorPart = (name: Component | 'piraeus-operator', container: string): Controller => ({
  name,
  namespace: LINSTOR_NAMESPACE,
  labels: `${COMPONENT}=${name}`,
  container,
});

export const linstorPods = (snapshot: Snapshot, component: Component): readonly Pod[] =>
  snapshot.withLabel(Pod, LINSTOR_NAMESPACE, COMPONENT, component);

const podsByNode = derived((snapshot) =>
  groupBy(snapshot.inNamespace(Pod, LINSTOR_NAMESPACE), ({ spec }) => spec?.nodeName),
);

export const linstorPodsOn = (snapshot: Snapshot, component: Component, node: string): Pod[] =>
  (podsByNode(snapshot).get(node) ?? []).filter(
    ({ metadata }) => metadata.labels?.[COMPONENT] === component || metadata.name.startsWith(`${component}-`),
  );

/** The satellites that offer no room: those that are offline, or whose pools are not set up. */
export const idleSatellites = derived((snapshot) =>
  snapshot
    .all(LinstorSatellite)
    .filter((satellite) => !isTrue(satellite, 'Available') || conditionIf(satellite, 'Configured', 'False'))
    .slice(0, MOST_SUSPECTS),
);

export const VOLUME_NEEDS = [need(Pod), need(PersistentVolumeClaim), need(StorageClass), WARNING_EVENTS];
