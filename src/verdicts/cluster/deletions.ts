import { Pod } from '../../resources/kinds/workloads.js';
import type { KubeObject } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Maybe } from '../../support/collections.js';
import { fallenNodeLink } from '../nodes/fallen-node.js';
import { findingsOn } from '../verdict.js';
import type { Link } from '../verdict.js';

/** The findings that say why these objects do not go. A pod on a fallen node has none of its own. */
export const holdUpsOf = (awaited: readonly KubeObject[], snapshot: Snapshot): Maybe<Link>[] =>
  awaited.flatMap((inner) => [
    findingsOn(inner, 'deletion-stuck', 'namespace-stuck'),
    Pod.is(inner) && fallenNodeLink(snapshot, inner.spec?.nodeName),
  ]);
