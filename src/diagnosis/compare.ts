import { kindIdOf } from '../resources/object.js';
import { bySeverity } from './report.js';
import type { Finding, Report } from './report.js';

/** Tells whether a report's silence about a finding proves that it is gone. */
export function couldHaveSeen(report: Report): (finding: Pick<Finding, 'id' | 'check' | 'resource'>) => boolean {
  const incomplete = new Set([...report.notChecked.map(({ check }) => check), ...(report.unheard ?? [])]);
  const complete = new Set(report.checks.filter((check) => !incomplete.has(check)));
  const ignored = new Set(report.ignored.map(({ id }) => id));
  const read = report.namespacesRead && new Set(report.namespacesRead);
  const covers = ({ kind, name, namespace = kind === 'Namespace' ? name : undefined }: Finding['resource']) =>
    report.namespace ? namespace === report.namespace : !read || !namespace || read.has(namespace);
  const unread = new Set(report.unread);
  const wasRead = (resource: Finding['resource']) =>
    !unread.has(kindIdOf(resource)) && !unread.has(`${kindIdOf(resource)}/${resource.namespace}`);
  return ({ id, check, resource }) => complete.has(check) && !ignored.has(id) && covers(resource) && wasRead(resource);
}

export interface Comparison {
  readonly new: readonly Finding[];
  readonly worse: readonly Finding[];
  readonly lasting: readonly Finding[];
  readonly resolved: readonly Finding[];
  /** In the older report, and out of the newer one's sight. */
  readonly unchecked: readonly Finding[];
}

export function compareReports(older: Report, newer: Report): Comparison {
  const before = new Map(older.findings.map((finding) => [finding.id, finding]));
  const current = new Set(newer.findings.map(({ id }) => id));
  const isWorse = (finding: Finding) => bySeverity(finding, before.get(finding.id) ?? finding) < 0;
  const gone = older.findings.filter(({ id }) => !current.has(id));
  const isInSight = couldHaveSeen(newer);
  // The page of one object says nothing of the others, but two such pages, as in a watch, are of the same one.
  const isNarrower = newer.focused && newer.sections?.[0]?.title !== older.sections?.[0]?.title;
  const isProvenGone = (finding: Finding) => !isNarrower && isInSight(finding);
  return {
    new: newer.findings.filter(({ id }) => !before.has(id)),
    worse: newer.findings.filter(isWorse),
    lasting: newer.findings.filter((finding) => before.has(finding.id) && !isWorse(finding)),
    resolved: gone.filter(isProvenGone),
    unchecked: gone.filter((finding) => !isProvenGone(finding)),
  };
}
