import type { Steps } from '../../facts/upgrade/path.js';
import { needsOf } from '../../checks/needs.js';
import type { Check } from '../../checks/check.js';
import { HAZARDS } from '../../checks/upgrade/index.js';
import { upgradePathCheck } from '../../checks/upgrade/upgrade-path.js';
import type { Run } from '../../facts/run.js';
import { crosses, refuseDowngrade, stampOf, unknownsOf, upgradePath } from '../../facts/upgrade/path.js';
import type { Target, UpgradePath } from '../../facts/upgrade/path.js';
import { remindersFor } from '../../facts/upgrade/reminders.js';
import { groupBy, present, unique, uniqueBy } from '../../support/collections.js';
import { count } from '../../support/words.js';
import { isLoud } from '../../verdicts/verdict.js';
import type { View } from '../diagnose.js';
import { bySeverity } from '../report.js';
import type { Finding, Section } from '../report.js';

const MOST_BLOCKERS = 12;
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

/** One line for each kind of root cause; the incidents below have the rest. */
function blockers(findings: readonly Finding[]): Section | undefined {
  const isHazard = ({ check }: Finding) => STEPS.has(check);
  const blocking = findings
    .filter((finding) => isLoud(finding) && finding.causedBy.length === 0)
    .sort((a, b) => bySeverity(a, b) || Number(isHazard(b)) - Number(isHazard(a)));
  const lines = [...groupBy(blocking, ({ check }) => check).values()].flatMap(([first, ...more]) =>
    first
      ? `- [${first.severity}] ${first.summary}${more.length > 0 ? ` (And ${more.length} more like it.)` : ''}`
      : [],
  );
  if (lines.length === 0) return undefined;
  const hidden = lines.splice(MOST_BLOCKERS);
  if (hidden.length > 0) lines.push(`… and ${count(hidden.length, 'more kind')} of fault.`);
  return { title: 'Blockers: fix these first', type: 'lines', lines };
}

function reminders(run: Run): Section | undefined {
  const lines = remindersFor(run).map(({ steps, text }) => `- ${steps[0]}: ${text}`);
  return lines.length > 0 ? { title: 'Reminders: no object shows these', type: 'lines', lines } : undefined;
}

/** The page of `cozy doctor upgrade`. */
export const upgradeView = (target: Target): View => ({
  needs: needsOf(upgradePathCheck),
  choose(checks, snapshot) {
    const path = upgradePath(snapshot, target);
    refuseDowngrade(path);
    // Whatever --check and --skip say, a path with unknown hazards must not pass as clear.
    return uniqueBy([...checks.filter((check) => applies(check, path)), upgradePathCheck], ({ id }) => id);
  },
  open: (run) => ({
    sections: (findings) =>
      present([overview(upgradePath(run.snapshot, target), run), blockers(findings), reminders(run)]),
  }),
});
