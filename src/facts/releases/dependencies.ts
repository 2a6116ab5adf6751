import { conditionOf, isReady } from '../../resources/conditions.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { pathOf } from '../../resources/object.js';
import type { ObjectRef } from '../../resources/object.js';
import { stateOf } from '../../resources/release-state.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { compareText } from '../../support/collections.js';

export interface Dependency {
  readonly ref: ObjectRef;
  readonly release?: HelmRelease;
}

/** All of `dependsOn` that would hold the release now. The controller's message names only the first. */
export function unmetDependencies(snapshot: Snapshot, release: HelmRelease): Dependency[] {
  const message = conditionOf(release, 'Ready')?.message ?? '';
  return (release.spec?.dependsOn ?? []).flatMap(({ name, namespace = release.metadata.namespace, readyExpr }) => {
    if (!name) return [];
    const ref = HelmRelease.ref(namespace, name);
    const other = snapshot.get(HelmRelease, namespace, name);
    const isNamed = message.includes(`'${pathOf(ref)}'`);
    // Of an expression, or of a release that was not read, only the message can tell.
    if (!other) return isNamed || snapshot.isMissing(HelmRelease, namespace, name) ? [{ ref }] : [];
    const isUnmet = readyExpr
      ? isNamed
      : !isReady(other) || other.status?.observedGeneration !== other.metadata.generation;
    return isUnmet ? [{ ref, release: other }] : [];
  });
}

const walkBlocked = derived((snapshot) => {
  const isBlocked = (release: HelmRelease | undefined): release is HelmRelease =>
    release !== undefined && stateOf(release) === 'dependency';
  const cycles = new Map<HelmRelease, HelmRelease[]>();
  const finished: HelmRelease[] = [];
  const seen = new Set<HelmRelease>();
  const depths = new Map<HelmRelease, number>();
  const path: { release: HelmRelease; next: HelmRelease[] }[] = [];
  const enter = (release: HelmRelease) => {
    seen.add(release);
    depths.set(release, path.length);
    path.push({
      release,
      next: unmetDependencies(snapshot, release)
        .map((one) => one.release)
        .filter(isBlocked),
    });
  };
  const record = (members: HelmRelease[]) => {
    if (members.some((member) => cycles.has(member))) return;
    const head = members.indexOf(members.reduce((a, b) => (compareText(pathOf(a), pathOf(b)) <= 0 ? a : b)));
    const ordered = [...members.slice(head), ...members.slice(0, head)];
    for (const member of members) cycles.set(member, ordered);
  };
  for (const start of snapshot.all(HelmRelease).filter(isBlocked)) {
    if (!seen.has(start)) enter(start);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const next = top.next.pop();
      if (!next) {
        depths.delete(top.release);
        finished.push(top.release);
        path.pop();
      } else if (depths.has(next)) record(path.slice(depths.get(next)).map(({ release }) => release));
      else if (!seen.has(next)) enter(next);
    }
  }
  return { cycles, finished };
});

/** For each release that is part of a cycle: its members in order, starting with the first by name. */
export const dependencyCycles = (snapshot: Snapshot) => walkBlocked(snapshot).cycles;

/** The releases that wait for a dependency, each after those that it waits for. */
export const blockedInOrder = (snapshot: Snapshot): readonly HelmRelease[] => walkBlocked(snapshot).finished;
