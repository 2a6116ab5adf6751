import type { Run } from '../../facts/run.js';
import { byConventions } from '../../resources/conventions.js';
import { foreignKind } from '../../resources/foreign-kinds.js';
import type { Conventional } from '../../resources/foreign-kinds.js';
import { inventoryOf, isRemote } from '../../resources/inventory.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { kindIdOf } from '../../resources/object.js';
import { RENDERED } from '../../snapshot/rendered.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { unique } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { statusCheck } from '../status.js';
import type { StatusCheck } from '../status.js';

/** A kind that a house rule names was asked for, and is that rule's to judge. */
const conventionalKinds = ({ kinds }: Snapshot) => [...kinds.values()].filter((kind) => foreignKind(kind) === kind);

function unreadKinds({ snapshot, namespace }: Run): string[] {
  const rendered = snapshot.all(HelmRelease).flatMap((release) => (isRemote(release) ? [] : inventoryOf(release)));
  const unread = rendered.filter(
    (ref) => (!namespace || ref.namespace === namespace) && !snapshot.kinds.has(kindIdOf(ref)) && foreignKind(ref),
  );
  return unique(unread.map(kindIdOf)).sort();
}

const byRow = statusCheck<Conventional>({
  id: 'resource-unhealthy',
  area: 'applications',
  title: 'Something else that a release made is failing',
  explanation: {
    detects:
      'An object that a release renders, of a kind with no check of its own, that is Stalled or Degraded, is in a failed phase, or whose Ready or Available condition stays False.',
    why: 'A release says only that its last Helm action succeeded. What its objects do later shows nowhere else.',
    lookAlikes:
      'A status that describes an earlier generation, an object that is paused or suspended, and any other condition.',
    remedy: "Follow the object's own message, and the log of its operator.",
    never: 'Do not delete the object to have it made again before you know what its operator deletes with it.',
  },
  kinds: [],
  health: byConventions,
  severity: 'warning',
  grace: '15m',
  working: '1h',
  pods: 'owned',
});

export const resourceUnhealthy: StatusCheck = {
  ...byRow,
  consults: [RENDERED, ...(byRow.consults ?? [])],
  subjects(context) {
    const unread = unreadKinds(context);
    if (unread.length > 0) context.note(`Not judged, as none could be read: ${listOf(unread)}.`);
    const { snapshot } = context;
    // Operators copy a release's labels to what they make, and report on that in their own object.
    return conventionalKinds(snapshot)
      .flatMap((kind) => snapshot.all(kind))
      .filter(({ metadata }) => !metadata.ownerReferences?.some(({ controller }) => controller));
  },
};
