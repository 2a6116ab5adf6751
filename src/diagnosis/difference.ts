import { groupBy, present } from '../support/collections.js';
import { compareReports, couldHaveSeen } from './compare.js';
import { bySeverity } from './report.js';
import type { FailOn, Finding, Report } from './report.js';

export const CHANGES = ['new', 'worse', 'resolved', 'unchecked', 'lasting'] as const;
export type Change = (typeof CHANGES)[number];

/** One of the two things compared. */
export interface Side {
  readonly name: string;
  readonly report: Report;
  /** For a dump, which knows more of its own limits than its report tells. */
  readonly holds?: (finding: Finding) => boolean;
}

export interface ChangedFinding extends Finding {
  /** The title of its incident. */
  readonly incident?: string;
  /** What to know about the change, as a clause. */
  readonly remark?: string;
}

type Label = Pick<Report, 'generatedAt' | 'cluster' | 'namespace'> & { readonly name: string };

/** What `cozy doctor diff` prints. Described in docs/bundles.md. */
export interface Difference extends Readonly<Record<Change, readonly ChangedFinding[]>> {
  readonly schemaVersion: 1;
  readonly older: Label;
  readonly newer: Label;
  readonly summary: Readonly<Record<Change, number>>;
  readonly notes: readonly string[];
}

const labelOf = ({ name, report: { generatedAt, cluster, namespace } }: Side): Label => ({
  name,
  generatedAt,
  cluster,
  namespace,
});

/** A plain dump is named after its file, which says nothing of the cluster. */
const clusterNameOf = ({ name, report: { cluster } }: Side): string | undefined =>
  name.endsWith(cluster.name) || /\.(ya?ml|jsonl?|txt|t?gz|tar|zip)$|^stdin$/.test(cluster.name)
    ? undefined
    : cluster.name;

function whyUnseen({ report }: Side): (finding: Finding) => string {
  const gaps = new Map(report.notChecked.map(({ check, reason }) => [check, reason]));
  const ignored = new Set(report.ignored.map(({ id }) => id));
  return ({ id, check }) => {
    if (ignored.has(id)) return 'it is ignored now';
    return (
      gaps.get(check) ?? (report.checks.includes(check) ? 'the newer one does not cover it' : `${check} did not run`)
    );
  };
}

function described(
  findings: readonly Finding[],
  { report }: Side,
  remarkOn?: (finding: Finding) => string | false,
): ChangedFinding[] {
  const titles = new Map(report.incidents.flatMap(({ title, findings: ids }) => ids.map((id) => [id, title])));
  return findings.map((finding) => ({
    ...finding,
    incident: titles.get(finding.id),
    remark: remarkOn?.(finding) || undefined,
  }));
}

export function differenceOf(older: Side, newer: Side): Difference {
  const comparison = compareReports(older.report, newer.report);
  const gone = groupBy(comparison.resolved, (finding) => newer.holds?.(finding) ?? true);
  const before = new Map(older.report.findings.map(({ id, severity }) => [id, severity]));
  const was = ({ id, severity }: Finding) => before.get(id) !== severity && `was ${before.get(id)}`;
  const wasInSight = couldHaveSeen(older.report);
  const isSurelyNew = (finding: Finding) => wasInSight(finding) && (older.holds?.(finding) ?? true);
  const changes = {
    new: described(
      comparison.new,
      newer,
      (finding) => !isSurelyNew(finding) && 'the older one could not have shown it',
    ),
    worse: described(comparison.worse, newer, was),
    resolved: described(gone.get(true) ?? [], older),
    unchecked: described([...comparison.unchecked, ...(gone.get(false) ?? [])], older, whyUnseen(newer)),
    lasting: described(comparison.lasting, newer, was),
  };
  const [oldName, newName] = [older, newer].map(clusterNameOf);
  const isReversed = Date.parse(older.report.generatedAt) > Date.parse(newer.report.generatedAt);
  return {
    schemaVersion: 1,
    older: labelOf(older),
    newer: labelOf(newer),
    summary: Object.fromEntries(CHANGES.map((change) => [change, changes[change].length])) as Record<Change, number>,
    ...changes,
    notes: present([
      oldName &&
        newName &&
        oldName !== newName &&
        `These are of different clusters, ${oldName} and ${newName}: what reads as resolved may only be absent from the second.`,
      isReversed && `${older.name} is of a later time than ${newer.name}. Are they the wrong way round?`,
    ]),
  };
}

export function differenceStatus(difference: Difference, failOn: FailOn): 0 | 1 | 3 {
  const counts = (finding: Finding) => failOn !== 'never' && bySeverity(finding, { severity: failOn }) <= 0;
  if ([...difference.new, ...difference.worse].some(counts)) return 1;
  return difference.unchecked.length > 0 ? 3 : 0;
}
