import { AREAS } from '../../checks/check.js';
import type { Run } from '../../facts/run.js';
import { isReady } from '../../resources/conditions.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isFinished } from '../../resources/pods.js';
import { storedApplications } from '../../snapshot/applications.js';
import type { StoredApplication } from '../../snapshot/applications.js';
import { unique } from '../../support/collections.js';
import { count } from '../../support/words.js';
import type { View } from '../diagnose.js';
import type { Section } from '../report.js';
import { findApplication } from './app-lookup.js';
import { flatten, MEMBER_NEEDS, membersOf } from './app-members.js';
import type { Member } from './app-members.js';
import { rankOf, treeOf } from './app-tree.js';
import type { Findings } from './app-tree.js';

interface Walked {
  readonly application: StoredApplication;
  readonly release: Member;
}

function readyPods({ application, release }: Walked, { snapshot }: Run): string {
  const pods = flatten(release).flatMap(({ object }) => (Pod.is(object) && !isFinished(object) ? object : []));
  if (pods.length > 0) return `${pods.filter(isReady).length}/${pods.length}`;
  return snapshot.knowsAll(Pod, { namespace: application.namespace }) ? '-' : '?';
}

function table(all: readonly Walked[], findings: Findings, run: Run): Section {
  if (all.length === 0) return { title: 'Applications', type: 'lines', lines: ['None was found.'] };
  const rows = all
    .map((one) => ({ one, ...treeOf(run.snapshot, one.application, one.release, findings, false) }))
    .sort((a, b) => rankOf(a.root) - rankOf(b.root))
    .map(({ one, root, rootCauses, remark = '' }) => [
      one.application.namespace,
      root.label,
      root.verdict,
      readyPods(one, run),
      unique(rootCauses.map(({ check }) => check)).join(', ') || remark,
    ]);
  return {
    title: count(all.length, 'application'),
    type: 'table',
    headings: ['Namespace', 'Application', 'Verdict', 'Pods', 'Why'],
    rows,
  };
}

function tree({ application, release }: Walked, findings: Findings, run: Run, verbose: boolean): Section {
  const { root } = treeOf(run.snapshot, application, release, findings, !verbose);
  return { title: `Application in ${application.namespace}`, type: 'tree', root };
}

/** The page of `cozy doctor app`: one application's tree, or a table of all. */
export const appView = (name: string | undefined, verbose = false): View => ({
  needs: MEMBER_NEEDS,
  open(run) {
    const inScope = storedApplications(run.snapshot).filter(
      ({ namespace }) => namespace === (run.namespace ?? namespace),
    );
    const walk = (application: StoredApplication) => ({ application, release: membersOf(run.snapshot, application) });
    const named = name === undefined ? undefined : walk(findApplication(name, run));
    const shown = named ? [named] : inScope.map(walk);
    return {
      focus: { areas: AREAS, objects: shown.flatMap(({ release }) => flatten(release).map(({ ref }) => ref)) },
      sections(all, about) {
        const byId = new Map(all.map((finding) => [finding.id, finding]));
        const findings: Findings = { about, withId: (id) => byId.get(id) };
        return [named ? tree(named, findings, run, verbose) : table(shown, findings, run)];
      },
    };
  },
});
