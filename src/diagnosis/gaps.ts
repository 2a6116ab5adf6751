import type { Check } from '../checks/check.js';
import type { Run } from '../facts/run.js';
import { inventoryOf, isRemote } from '../resources/inventory.js';
import { HelmRelease } from '../resources/kinds/helm-release.js';
import { kindIdOf } from '../resources/object.js';
import type { KubeObject } from '../resources/object.js';
import { isKnown } from '../snapshot/coverage.js';
import { describeNeed, within } from '../snapshot/needs.js';
import type { Need } from '../snapshot/needs.js';
import { derived } from '../snapshot/snapshot.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { groupBy, unique } from '../support/collections.js';
import { listOf } from '../support/words.js';
import type { Report } from './report.js';

const renderedByKind = derived((snapshot) =>
  groupBy(
    snapshot.all(HelmRelease).flatMap((release) => (isRemote(release) ? [] : inventoryOf(release))),
    kindIdOf,
  ),
);

function gapIn(declared: Need, { snapshot, namespace }: Run): string | undefined {
  const wanted = within(declared, namespace);
  const coverage = snapshot.coverage(wanted.kind, wanted);
  if (isKnown(coverage)) return undefined;
  if (!coverage.byNamespace) return coverage.reason ?? `${describeNeed(wanted)} could not be read in full`;
  // A plain dump lists no empty namespaces, but the releases' inventories tell where objects must be.
  const expected = wanted.namespace
    ? [wanted.namespace]
    : unique((renderedByKind(snapshot).get(wanted.kind.id) ?? []).flatMap((ref) => ref.namespace ?? []));
  const lacking = expected.filter((one) => !snapshot.knowsAll(wanted.kind, { namespace: one }));
  return lacking.length > 0 ? `the dump holds no ${wanted.kind.resource} of ${listOf(lacking, 3)}` : undefined;
}

/** Why a check's silence does not mean health. */
export function gapsOf(check: Check, subjects: readonly KubeObject[], run: Run): string[] {
  const needs = subjects.length > 0 ? [...check.examines, ...(check.requires ?? [])] : check.examines;
  return unique(needs.flatMap((wanted) => gapIn(wanted, run) ?? []));
}

/** What a later comparison must know of the reads, so that it takes nothing unseen for resolved. */
export function extentOf({ readings }: Snapshot): Pick<Report, 'namespacesRead' | 'unread'> {
  const namespaces = readings.flatMap(({ state, namespace }) => (state === 'complete' && namespace) || []);
  const unread = readings
    .filter((reading) => !isKnown(reading) && !reading.byNamespace && !reading.name)
    .map(({ kind, namespace }) => (namespace ? `${kind}/${namespace}` : kind));
  return {
    ...(readings.some(({ byNamespace }) => byNamespace) && { namespacesRead: unique(namespaces).sort() }),
    ...(unread.length > 0 && { unread: unique(unread).sort() }),
  };
}
