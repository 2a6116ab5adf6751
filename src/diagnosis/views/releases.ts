import { blockersOf } from '../../facts/releases/blockers.js';
import { unmetDependencies } from '../../facts/releases/dependencies.js';
import { failureIn } from '../../facts/releases/failure.js';
import { shardByRelease, SHARDS_NEED, writtenAt } from '../../facts/releases/shards.js';
import { valuesOriginOf } from '../../facts/releases/values-origin.js';
import type { Run } from '../../facts/run.js';
import { conditionOf } from '../../resources/conditions.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { labelledApplication } from '../../resources/labels.js';
import { nameOf, pathOf } from '../../resources/object.js';
import { chartSourceOf, revisionOf, runningAttempt, stateOf } from '../../resources/release-state.js';
import { need } from '../../snapshot/needs.js';
import { labelledFor } from '../../snapshot/relations.js';
import { present, unique } from '../../support/collections.js';
import { count } from '../../support/words.js';
import { isLoud } from '../../verdicts/verdict.js';
import type { FindingsAbout, View } from '../diagnose.js';
import { bySeverity } from '../report.js';
import type { Section } from '../report.js';
import { lookUp } from './lookup.js';
import { fieldsSection, historySection, releaseStateText, waitSettings } from './release-sections.js';

function waitingOn(release: HelmRelease, run: Run, about: FindingsAbout): string {
  const state = stateOf(release);
  const failure = failureIn(release, run);
  const blockers = unique(blockersOf(release, run).map(({ kind }) => kind));
  if (blockers.length > 0) return blockers.join(', ');
  if (failure) return failure.wait ? 'unnamed objects' : 'an error';
  if (state === 'dependency')
    return (
      unmetDependencies(run.snapshot, release)
        .map(({ ref }) => ref.name)
        .join(', ') || 'a dependency'
    );
  const otherwise = about(release)[0]?.check.replace(/^release-/, '') ?? runningAttempt(release)?.action ?? 'a worker';
  return (
    { source: 'its chart', values: 'its values' }[state as string] ?? (state === 'ready' ? `(${otherwise})` : otherwise)
  );
}

function troubledReleases(run: Run, about: FindingsAbout): Section[] {
  const all = run.namespace ? run.snapshot.inNamespace(HelmRelease, run.namespace) : run.snapshot.all(HelmRelease);
  const troubled = all
    .filter((release) => stateOf(release) !== 'ready' || isLoud(about(release)[0]))
    .map((release) => ({ release, severity: about(release)[0]?.severity ?? 'info' }))
    .sort(bySeverity);
  if (troubled.length === 0)
    return all.length > 0
      ? [{ type: 'lines', title: 'Releases', lines: [`${count(all.length, 'release')}, all Ready.`] }]
      : [];
  const rows = troubled.map(({ release }) => {
    const failure = failureIn(release, run);
    const since =
      failure?.since ??
      (stateOf(release) === 'ready'
        ? undefined
        : (conditionOf(release, 'Ready')?.lastTransitionTime ?? writtenAt(release)));
    const failures = failure ? failure.attempts || release.status?.failures : undefined;
    const { namespace = '', name } = release.metadata;
    return [
      namespace,
      name,
      String(revisionOf(release) ?? '-'),
      String(failures ?? '-'),
      since ? run.ago(since) : '-',
      waitingOn(release, run, about),
    ];
  });
  const title = `Troubled releases (${troubled.length} of ${all.length})`;
  return [{ type: 'table', title, headings: ['Namespace', 'Release', 'Rev', 'Failures', 'For', 'Waiting on'], rows }];
}

function releasePage(release: HelmRelease, run: Run): Section[] {
  const application = labelledApplication(release);
  const source = chartSourceOf(release);
  const summary = fieldsSection(`Release ${pathOf(release)}`, {
    State: releaseStateText(release, run),
    Application: application && `${application.kind}/${application.name}`,
    Chart: source && nameOf(source),
    'Depends on': release.spec?.dependsOn?.map(({ name }) => name).join(', '),
    ...waitSettings(release),
    Shard: shardByRelease(run.snapshot).get(release)?.deployment.metadata.name,
    'Change it in': valuesOriginOf(run.snapshot, release).text,
  });
  return [summary, ...historySection(release, run)];
}

export const releasesView = (name: string | undefined): View => ({
  needs: [need(HelmRelease), SHARDS_NEED],
  open(run) {
    const { snapshot } = run;
    const areas = ['releases'] as const;
    if (name === undefined)
      return {
        focus: { areas, objects: snapshot.all(HelmRelease), symptoms: true },
        sections: (_, about) => troubledReleases(run, about),
      };
    const namesOf = (one: HelmRelease) => present([one.metadata.name, labelledApplication(one)?.name]);
    const release = lookUp(
      name,
      { noun: 'release', kind: HelmRelease, candidates: snapshot.all(HelmRelease), namesOf },
      run,
    );
    return {
      focus: { areas, objects: [release, ...labelledFor(snapshot, release)] },
      sections: () => releasePage(release, run),
    };
  },
});
