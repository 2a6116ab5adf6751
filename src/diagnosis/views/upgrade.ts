import type { Steps } from '../../facts/upgrade/path.js';
import { needsOf } from '../../checks/needs.js';
import type { Check } from '../../checks/check.js';
import { HAZARDS } from '../../checks/upgrade/index.js';
import { upgradePathCheck } from '../../checks/upgrade/upgrade-path.js';
import type { Run } from '../../facts/run.js';
import { crosses, refuseDowngrade, stampOf, unknownsOf, upgradePath } from '../../facts/upgrade/path.js';
import type { Target, UpgradePath } from '../../facts/upgrade/path.js';
import { remindersFor } from '../../facts/upgrade/reminders.js';
import { agentsRestartedOn, RESTART_NEEDS, restartsOn } from '../../facts/upgrade/restarts.js';
import { groupBy, present, unique, uniqueBy } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { isLoud } from '../../verdicts/verdict.js';
import type { View } from '../diagnose.js';
import { bySeverity, findingsByIncident } from '../report.js';
import type { Finding, Incident, Report, Section } from '../report.js';
import { findingLines } from './finding-lines.js';

const MOST_NAMED = 10;
const STEPS = new Map<string, Steps>(HAZARDS.map(({ id, steps }) => [id, steps]));

function applies({ id }: Check, path: UpgradePath): boolean {
  const steps = STEPS.get(id);
  return steps === undefined || crosses(path, steps);
}

function describeStart({ installed, unfinished }: UpgradePath, { version, snapshot }: Run): string {
  if (!installed) return 'unknown';
  if (!version) return `${installed.text} or later, going by migration stamp ${stampOf(snapshot)}`;
  return unfinished ? `${version.text}, unfinished at migration stamp ${stampOf(snapshot)}` : version.text;
}

function describeTarget({ to, moves }: UpgradePath): string {
  if (!moves) return `${to.text}, which is installed: only the ordinary checks ran`;
  return to.line ? `${to.text}, taken for ${to.line}` : to.text;
}

function overview(path: UpgradePath, run: Run): Section {
  const steps = unique(HAZARDS.flatMap(({ steps }) => (steps === 'every' ? [] : steps)));
  const crossed = steps
    .filter((step) => crosses(path, [step]))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  const unknowns = unknownsOf(path);
  const fields = present<[string, string]>([
    ['From', describeStart(path, run)],
    ['To', describeTarget(path)],
    path.moves && ['Hazards of', ['every upgrade', ...crossed].join(', ')],
    unknowns.length > 0 && ['Not clear', unknowns.join('; ')],
    run.namespace !== undefined && ['Scope', `${run.namespace} only; run without -n before you upgrade`],
  ]);
  return { title: 'Upgrade', type: 'fields', fields };
}

const isHazard = ({ check }: Pick<Finding, 'check'>) => STEPS.has(check);

/** One line for each kind of root cause; the incidents below have the rest. */
function blockers(findings: readonly Finding[]): Maybe<Section>[] {
  const blocking = findings.filter(isLoud).sort(bySeverity);
  const broken = blocking.filter((one) => !isHazard(one) && one.causedBy.length === 0);
  return [
    findingLines('Blockers: what the upgrade will break', blocking.filter(isHazard), 1),
    findingLines('Already broken: the upgrade carries these along', broken, 1),
  ];
}

/** The upgrade's own faults are told before those that are there already, and notices last. */
function hazardsFirst(report: Report): Report {
  const findingsOf = findingsByIncident(report);
  const rankOf = (incident: Incident) =>
    !isLoud(incident) ? 2 : findingsOf(incident).some((one) => isHazard(one) && isLoud(one)) ? 0 : 1;
  const incidents = report.incidents.toSorted((a, b) => rankOf(a) - rankOf(b));
  return { ...report, incidents, findings: incidents.flatMap(findingsOf) };
}

/** Past a few names it counts them, but leaves out no tenant who must be told. */
function whomOf(paths: readonly string[]): string {
  if (paths.length <= MOST_NAMED) return paths.join(', ');
  const byNamespace = groupBy(paths, (path) => path.split('/')[0]);
  return [...byNamespace].map(([namespace, own]) => `${own.length} in ${namespace}`).join(', ');
}

function restarts(path: UpgradePath, { snapshot, namespace }: Run): Section | undefined {
  if (!path.moves) return undefined;
  const agents = agentsRestartedOn(path, snapshot);
  const unread = RESTART_NEEDS.filter(({ kind }) => !snapshot.knowsAll(kind, { namespace })).map(
    ({ kind }) => kind.resource,
  );
  const lines = present([
    ...restartsOn(path, snapshot).map(({ what, effect, names }) => `${what} ${effect}: ${whomOf(names)}.`),
    agents.length > 0 && `On every node, these restart: ${agents.join('; ')}.`,
    "Cozystack's own controllers, API and dashboard restart, so changes to applications may wait.",
    unread.length > 0 && `This list may lack what was not read in full: ${listOf(unread)}.`,
    unknownsOf(path).length > 0 && 'Releases that this build does not know may restart more.',
  ]);
  return { title: 'Restarts: for the maintenance notice', type: 'lines', lines: lines.map((line) => `- ${line}`) };
}

function reminders(run: Run): Section | undefined {
  const lines = remindersFor(run).map(({ steps, text }) => `- ${steps[0]}: ${text}`);
  return lines.length > 0 ? { title: 'Reminders: no object shows these', type: 'lines', lines } : undefined;
}

/** The page of `cozy doctor upgrade`. */
export const upgradeView = (target: Target): View => ({
  needs: [...needsOf(upgradePathCheck), ...RESTART_NEEDS],
  choose(checks, snapshot) {
    const path = upgradePath(snapshot, target);
    refuseDowngrade(path);
    // Whatever --check and --skip say, a path with unknown hazards must not pass as clear.
    return uniqueBy([...checks.filter((check) => applies(check, path)), upgradePathCheck], ({ id }) => id);
  },
  open(run) {
    const path = upgradePath(run.snapshot, target);
    return {
      sections: (findings) =>
        present([overview(path, run), ...blockers(findings), restarts(path, run), reminders(run)]),
      conclude: hazardsFirst,
    };
  },
});
