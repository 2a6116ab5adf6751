import type { Placement } from '../../facts/pods/placement.js';
import { valuesOriginOf } from '../../facts/releases/values-origin.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { pathOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { placementSteps } from '../pods/placement.js';
import type { Step } from '../step.js';

/** How to find a node for a launcher, told of its VM. It reads HelmReleases. */
export const placeVm = (snapshot: Snapshot, vm: KubeObject, pod: Pod, placement: Placement): Step[] =>
  placementSteps(placement, { pod, name: `VM ${pathOf(vm)}`, settings: valuesOriginOf(snapshot, vm).text });
