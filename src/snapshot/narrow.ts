import type { Kind } from '../resources/kind.js';
import { kindIdOf } from '../resources/object.js';
import { isApplicationKindId } from '../resources/tenant-applications.js';
import { groupBy } from '../support/collections.js';
import type { Reading } from './coverage.js';
import { askedFor, contains, scopeOf } from './needs.js';
import type { ReadPlan } from './needs.js';
import { keepsRendered, withRendered } from './rendered.js';
import { Snapshot } from './snapshot.js';

/**
 * Cuts readings down to a plan. Objects outside the plan are dropped, so a wider reading would
 * prove them missing. What no reading speaks of is unreadable.
 */
export function readingsFor(
  plan: ReadPlan,
  readings: readonly Reading[],
  whyUnknown = ({ resource }: Kind) => `${resource} were not read`,
): Reading[] {
  const byKind = groupBy(readings, ({ kind }) => kind);
  const planned = plan.requests.flatMap((request): Reading[] => {
    const ofKind = byKind.get(request.kind.id) ?? [];
    const wanted = scopeOf(request);
    const shared = ofKind.map((reading) => ({ ...wanted, ...reading })).filter((reading) => contains(wanted, reading));
    if (ofKind.some((reading) => contains(reading, wanted))) return shared;
    return [...shared, { kind: request.kind.id, ...wanted, state: 'unreadable', reason: whyUnknown(request.kind) }];
  });
  // No plan names a tenant's applications, and every plan keeps those of its namespace.
  const isKept = ({ kind, namespace }: Reading) =>
    isApplicationKindId(kind) && (!plan.namespace || namespace === plan.namespace);
  return [...planned, ...readings.filter(isKept)];
}

/** What a smaller plan would have read from the same source. */
export function narrowed(snapshot: Snapshot, plan: ReadPlan): Snapshot {
  const kinds = new Map(plan.requests.map(({ kind }) => [kind.id, kind]));
  const isAskedFor = new Map([...kinds].map(([id, kind]) => [id, askedFor(plan, kind)]));
  const objects = snapshot.objects.filter(
    (object) => isAskedFor.get(kindIdOf(object))?.(object) ?? keepsRendered(plan, object),
  );
  return new Snapshot(
    objects,
    readingsFor(plan, snapshot.readings),
    snapshot.origin,
    withRendered(kinds, objects),
    snapshot.evidence,
  );
}
