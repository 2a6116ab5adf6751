import { FAILURE_CHECKS } from '../../facts/releases/failure.js';
import { componentOf, isAvailable } from '../../facts/platform/components.js';
import type { ObjectRef } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { findingsOn } from '../verdict.js';
import type { Link } from '../verdict.js';

/** Failing pods explain a component's silence only while none of its replicas is left to do the work. */
export const outageLink = (snapshot: Snapshot, ref: ObjectRef): Link | undefined =>
  isAvailable(componentOf(snapshot, ref)) ? undefined : findingsOn(ref, 'pods-failing');

/** What a platform fault is critical for causing. */
export const FAILING_RELEASE = [...FAILURE_CHECKS, 'release-blocked'] as const;
