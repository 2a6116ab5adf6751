import { AREAS } from '../../checks/check.js';
import { servicesOf } from '../../facts/applications/shared-services.js';
import { describeLastBackup, LAST_BACKUP_NEEDS } from '../../facts/backups/last-backup.js';
import type { Run } from '../../facts/run.js';
import { isReady } from '../../resources/conditions.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isFinished } from '../../resources/pods.js';
import { storedApplications } from '../../snapshot/applications.js';
import type { StoredApplication } from '../../snapshot/applications.js';
import { present, unique } from '../../support/collections.js';
import { count } from '../../support/words.js';
import type { View } from '../diagnose.js';
import type { Section } from '../report.js';
import { findApplication } from './app-lookup.js';
import { flatten, MEMBER_NEEDS, membersOf } from './app-members.js';
import type { Member } from './app-members.js';
import { serviceNeeds, Services } from './app-services.js';
import { rankOf, treeOf } from './app-tree.js';
import type { ApplicationTree, Findings } from './app-tree.js';

interface Walked {
  readonly application: StoredApplication;
  readonly release: Member;
}

function readyPods({ application, release }: Walked, { snapshot }: Run): string {
  const pods = flatten(release).flatMap(({ object }) => (Pod.is(object) && !isFinished(object) ? object : []));
  if (pods.length > 0) return `${pods.filter(isReady).length}/${pods.length}`;
  return snapshot.knowsAll(Pod, { namespace: application.namespace }) ? '-' : '?';
}

function table(all: readonly Walked[], treeFor: (one: Walked) => ApplicationTree, run: Run): Section {
  if (all.length === 0) {
    const { state, reason } = run.snapshot.coverage(HelmRelease, { namespace: run.namespace });
    const line = state === 'unreadable' ? `They could not be read: ${reason}.` : 'None was found.';
    return { title: 'Applications', type: 'lines', lines: [line] };
  }
  const rows = all
    .map((one) => ({ one, ...treeFor(one) }))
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

/** The page of `cozy doctor app`: one application's tree, or a table of all. */
export const appView = (name: string | undefined, verbose = false, within?: string): View => ({
  needs: [...MEMBER_NEEDS, ...LAST_BACKUP_NEEDS, ...serviceNeeds(within)],
  open(run) {
    const inScope = storedApplications(run.snapshot).filter(
      ({ namespace }) => namespace === (run.namespace ?? namespace),
    );
    const walk = (application: StoredApplication) => ({ application, release: membersOf(run.snapshot, application) });
    const named = name === undefined ? undefined : walk(findApplication(name, run));
    const shown = named ? [named] : inScope.map(walk);
    const services = new Services(run, verbose);
    for (const { application } of shown) for (const used of servicesOf(run.snapshot, application)) services.walk(used);
    const members = [...shown.map(({ release }) => release), ...services.walked].flatMap(flatten);
    return {
      focus: { areas: AREAS, objects: members.map(({ ref }) => ref), beyondNamespace: true },
      sections(all, about) {
        const byId = new Map(all.map((finding) => [finding.id, finding]));
        const findings: Findings = { about, withId: (id) => byId.get(id) };
        const treeFor = ({ application, release }: Walked) => {
          const used = servicesOf(run.snapshot, application).map((service) => services.treeOf(service, findings));
          return treeOf(run, application, release, findings, named !== undefined && !verbose, used);
        };
        if (!named) return [table(shown, treeFor, run)];
        const backup = describeLastBackup(named.application, run);
        return present<Section>([
          { title: `Application in ${named.application.namespace}`, type: 'tree', root: treeFor(named).root },
          backup && { title: 'Backups', type: 'lines', lines: [backup] },
        ]);
      },
    };
  },
});
