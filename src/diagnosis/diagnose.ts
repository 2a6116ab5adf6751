import type { CheckRun } from '../verdicts/verdict.js';
import { needsOf } from '../checks/needs.js';
import type { Check } from '../checks/check.js';
import type { Run } from '../facts/run.js';
import { versionCaveat } from '../remedies/version-caveat.js';
import { HelmRelease } from '../resources/kinds/helm-release.js';
import { VirtualMachine } from '../resources/kinds/kubevirt.js';
import { keyOf } from '../resources/object.js';
import type { Referent } from '../resources/object.js';
import { OPERATOR_NEED } from '../snapshot/installation.js';
import { planReads } from '../snapshot/needs.js';
import type { Need, ReadPlan } from '../snapshot/needs.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { groupBy, isRecord, present, unique } from '../support/collections.js';
import { DoctorError } from '../support/errors.js';
import { formatTime } from '../support/time.js';
import { printable } from '../support/words.js';
import type { Diagnosis } from './diagnosis.js';
import { draftsByObject } from './draft.js';
import type { Draft } from './draft.js';
import { toFinding } from './findings.js';
import { narrow } from './focus.js';
import type { Focus } from './focus.js';
import { forTenant } from './for-tenant.js';
import { extentOf } from './gaps.js';
import { withClaimsGuarded } from './guard-claims.js';
import { applyIgnores } from './ignores.js';
import { groupIncidents } from './incidents.js';
import { kinGroups } from './kin.js';
import { withKnownCause } from './known-causes.js';
import { linkCauses } from './link-causes.js';
import { logOrders } from './log-orders.js';
import { withLogsQuoted } from './quote-logs.js';
import { couldHide, unheardGaps, whatRemains } from './one-incident.js';
import type { Followed } from './one-incident.js';
import { bySeverity, REASON_SEPARATOR } from './report.js';
import type { Finding, NotChecked, Report, Section } from './report.js';
import { CheckRunner } from './run-checks.js';
import type { RunOptions } from './run-checks.js';

/** The findings of the report that speak for an object, worst first. */
export type FindingsAbout = (object: Referent) => readonly Finding[];

/** What one command shows of a diagnosis. */
export interface View {
  /** What its sections read besides the checks' needs. */
  readonly needs?: readonly Need[];
  /** Picks the checks that apply to this cluster. A live run reads `needs` first, and nothing for the checks left out. */
  readonly choose?: (checks: readonly Check[], snapshot: Snapshot) => readonly Check[];
  /** May throw a DoctorError, for a name that is unknown or ambiguous. */
  open(run: CheckRun): {
    focus?: Focus;
    sections?(findings: readonly Finding[], about: FindingsAbout): readonly Section[];
    /** The last word on the finished report, for a command that answers a question or has an order of its own. */
    conclude?(report: Report): Report;
  };
}

export interface DiagnoseOptions extends RunOptions {
  readonly view?: View;
  readonly clusterName?: string;
  readonly incident?: Followed;
}

export const planFor = ({
  checks,
  view,
  namespace,
}: {
  checks: readonly Check[];
  view?: View;
  namespace?: string;
}): ReadPlan => planReads([OPERATOR_NEED, ...checks.flatMap(needsOf), ...(view?.needs ?? [])], namespace);

/** Pure: the same snapshot and options give the same report. */
export function diagnose(snapshot: Snapshot, requested: DiagnoseOptions): Diagnosis {
  const options = { ...requested, checks: requested.view?.choose?.(requested.checks, snapshot) ?? requested.checks };
  const { origin } = snapshot;
  const namespace = options.namespace ?? origin.namespace;
  const runner = new CheckRunner(snapshot, { ...options, namespace });
  const { run } = runner;
  const page = options.view?.open(run);
  const checks = answeredFor(options.checks, page?.focus);
  const name = options.clusterName ?? origin.name;
  const drafts = runner
    .runAll()
    .map((draft) => withClaimsGuarded(withKnownCause(withLogsQuoted(draft, run), run), snapshot));
  linkCauses(drafts);
  for (const [draft, group] of kinGroups(drafts)) draft.kin = group;
  const { kept, ignored, notes } = applyIgnores(
    narrow(drafts, namespace, page?.focus),
    options.settings?.ignore ?? [],
    { generatedAt: formatTime(run.now), cluster: { name } },
  );
  const spared = ignored.map(({ resource }) => resource);
  const setting = { target: origin.target, namespace, config: options.settings?.path, spared };
  const told = groupIncidents(kept, run, setting);
  const followed = options.incident;
  const open = told.map(({ incident }) => incident);
  const incidents = followed ? whatRemains(open, followed) : open;
  const incidentOf = new Map(incidents.flatMap(({ id, findings }) => findings.map((finding) => [finding, id])));
  const byId = new Map(
    kept.map((draft) => [draft.id, toFinding(draft, snapshot, { ...setting, incident: incidentOf.get(draft.id) })]),
  );
  const findings = incidents.flatMap((incident) => incident.findings.flatMap((id) => byId.get(id) ?? []));

  const isShown = ({ check }: { check: string }) => checks.includes(check);
  const total = (severity: string) => findings.filter((finding) => finding.severity === severity).length;
  const unheard = runner.unheard();
  const caveat = (run.version !== undefined || findings.length > 0) && versionCaveat(run);
  const report: Report = {
    schemaVersion: 1,
    generatedAt: formatTime(run.now),
    clock: origin.clock,
    cluster: {
      name,
      cozystackVersion: run.version?.text ?? null,
      ...(origin.kubernetesVersion && { kubernetesVersion: origin.kubernetesVersion }),
    },
    ...(namespace && { namespace }),
    ...((page?.focus?.objects || followed) && { focused: true }),
    ...(followed && { incident: followed.id }),
    ...extentOf(snapshot),
    ...(unheard.length > 0 && { unheard }),
    checks,
    counts: {
      objects: snapshot.objects.length,
      releases: (namespace ? snapshot.inNamespace(HelmRelease, namespace) : snapshot.all(HelmRelease)).length,
      vms: (namespace ? snapshot.inNamespace(VirtualMachine, namespace) : snapshot.all(VirtualMachine)).length,
    },
    summary: { critical: total('critical'), warning: total('warning'), info: total('info') },
    ...(page?.sections && { sections: page.sections(findings, findingsAbout(kept, byId)) }),
    incidents,
    findings,
    notChecked: oneForEachCheck(
      [...runner.notChecked, ...(followed ? unheardGaps(followed, unheard) : [])].filter(
        (gap) => isShown(gap) && (!followed || couldHide(followed, gap.check)),
      ),
    ),
    ignored,
    notes: unique(
      present([
        ...(origin.notes ?? []),
        isBare(run) && 'It has no Cozystack operator and no HelmRelease. Is this the cluster you meant?',
        caveat && `${caveat}, so no step is given that depends on it.`,
        ...runner.notes.filter(isShown).map(({ text }) => text),
        ...notes,
      ]),
    ),
  };
  const diagnosis = {
    report: page?.conclude?.(report) ?? report,
    observations: runner.observations,
    logOrders: logOrders(kept, incidents, snapshot),
    steps: new Map(told.map(({ incident, steps }) => [incident.id, steps])),
  };
  const shown = forTenant(diagnosis, snapshot, setting);
  return { ...shown, report: withPrintableText(shown.report) as Report };
}

const isBare = ({ snapshot, version, namespace }: Run): boolean =>
  snapshot.origin.source === 'live' &&
  !version &&
  !namespace &&
  snapshot.coverage(HelmRelease).state === 'complete' &&
  snapshot.all(HelmRelease).length === 0;

function answeredFor(checks: readonly Check[], focus: Focus | undefined): string[] {
  const ids = checks
    .filter(({ id, area }) => !focus || focus.areas.includes(area) || focus.checks?.includes(id))
    .map(({ id }) => id);
  if (ids.length > 0) return ids;
  throw new DoctorError(
    '--check and --skip leave this command no check to run.',
    'Run `cozy doctor explain` for the checks of each area.',
  );
}

function findingsAbout(drafts: readonly Draft[], findings: ReadonlyMap<string, Finding>): FindingsAbout {
  const byObject = draftsByObject(drafts);
  return (object) => (byObject.get(keyOf(object)) ?? []).flatMap(({ id }) => findings.get(id) ?? []).sort(bySeverity);
}

const MOST_REASONS = 12;

const oneForEachCheck = (gaps: readonly NotChecked[]): NotChecked[] =>
  [...groupBy(gaps, ({ check }) => check)].map(([check, all]) => {
    const reasons = unique(all.map(({ reason }) => reason));
    const more = reasons.length > MOST_REASONS ? [`${reasons.length - MOST_REASONS} more`] : [];
    return { check, reason: [...reasons.slice(0, MOST_REASONS), ...more].join(REASON_SEPARATOR) };
  });

/** Tenants write names and messages. No format ever sees their control characters. */
export function withPrintableText(value: unknown): unknown {
  if (typeof value === 'string') return printable(value);
  if (Array.isArray(value)) return value.map(withPrintableText);
  if (!isRecord(value)) return value;
  const fields: Record<string, unknown> = {};
  for (const key in value) fields[printable(key)] = withPrintableText(value[key]);
  return fields;
}
