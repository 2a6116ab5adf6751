import { componentOf, isAvailable } from '../../facts/platform/components.js';
import { FAILURE_CHECKS } from '../../facts/releases/failure.js';
import { FLUX_NAMESPACE } from '../../resources/labels.js';
import { refOf } from '../../resources/object.js';
import type { ObjectRef, Referent } from '../../resources/object.js';
import type { LogRequest } from '../../snapshot/evidence-requests.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { findingsOn } from '../verdict.js';
import type { Link } from '../verdict.js';

/** Failing pods explain a component's silence only while none of its replicas is left to do the work. */
export const outageLink = (snapshot: Snapshot, ref: ObjectRef): Link | undefined =>
  isAvailable(componentOf(snapshot, ref)) ? undefined : findingsOn(ref, 'pods-failing', 'workload-stopped');

/** What a component logs about an object. It needs SYSTEM_PODS, or FLUX_PODS for one of Flux. */
export const logAbout = ({ namespace = '', name }: ObjectRef, about: Referent, container = name): LogRequest => ({
  of: 'controller',
  namespace,
  labels: `${namespace === FLUX_NAMESPACE ? 'app.kubernetes.io/name' : 'app'}=${name}`,
  container,
  about: refOf(about),
});

/** What a platform fault is critical for causing. */
export const FAILING_RELEASE = [...FAILURE_CHECKS, 'release-blocked'] as const;
