import { bySeverity } from '../../diagnosis/report.js';
import type { Finding, Incident, Severity } from '../../diagnosis/report.js';
import { groupBy, present, reachable, unique } from '../../support/collections.js';
import { count, listOf } from '../../support/words.js';

/** A box in the picture: one finding, many alike, or those who are affected. */
export interface Link {
  /** 0 for a root cause. A link's causes are all on lower levels. */
  readonly level: number;
  readonly tone: Severity | 'reach';
  readonly caption: string;
  readonly name: string;
  readonly detail: string;
  readonly tooltip: string;
  readonly findings: readonly Finding[];
  readonly causes: Link[];
}

const MOST = { unfolded: 4, levels: 6, inLevel: 5 };

/** Among many, a run of one check, such as releases that wait for each other, stays on one level. */
function levelsOf(causesFirst: readonly Finding[]): Map<string, number> {
  const checks = new Map(causesFirst.map(({ id, check }) => [id, check]));
  const levels = new Map<string, number>();
  for (const { id, check, causedBy } of causesFirst) {
    let level = 0;
    for (const cause of causedBy) {
      const above = levels.get(cause);
      if (above === undefined) continue;
      const continuesRun = causesFirst.length > MOST.unfolded && above > 0 && checks.get(cause) === check;
      level = Math.max(level, continuesRun ? above : above + 1);
    }
    levels.set(id, Math.min(level, MOST.levels - 1));
  }
  return levels;
}

function foldLevel(findings: Finding[], level: number): Finding[][] {
  if (level === MOST.levels - 1) return [findings];
  const groups = [...groupBy(findings, ({ check }) => check).values()];
  if (groups.length <= MOST.inLevel) return groups;
  return [...groups.slice(0, MOST.inLevel - 1), groups.slice(MOST.inLevel - 1).flat()];
}

const pluralOf = (kind: string) =>
  kind.endsWith('s') ? `${kind} objects` : `${kind.replace(/(?<=[^aeiou])y$/, 'ie')}s`;

function toLink(findings: readonly Finding[], level: number): Link[] {
  const [worst] = findings.toSorted(bySeverity);
  if (!worst) return [];
  const { kind, namespace, name } = worst.resource;
  const checks = unique(findings.map(({ check }) => check));
  const caption = checks.length === 1 ? worst.check : count(checks.length, 'other check');
  const common = { level, tone: worst.severity, caption, findings, causes: [] };
  if (findings.length === 1)
    return [{ ...common, name, detail: present([kind, namespace]).join(' · '), tooltip: worst.summary }];
  const noun = findings.every(({ resource }) => resource.kind === kind) ? pluralOf(kind) : 'objects';
  const namespaces = unique(present(findings.map(({ resource }) => resource.namespace)));
  const names = listOf(unique(findings.map(({ resource }) => resource.name)));
  const place = namespaces.length > 1 ? count(namespaces.length, 'namespace') : namespaces[0];
  return [{ ...common, name: `${findings.length} ${noun}`, detail: place ? `in ${place}` : names, tooltip: names }];
}

/** Leaves out the arrows that a longer path already implies. */
function nearest(causes: readonly Link[]): Link[] {
  const implied = reachable(
    causes.flatMap((cause) => cause.causes),
    (link) => link.causes,
  );
  return causes.filter((cause) => !implied.has(cause));
}

function reachLink({ applications, tenants }: Incident, links: readonly Link[]): Link[] {
  const names = applications.map((path) => path.slice(path.indexOf('/') + 1));
  if (names.length === 0) return [];
  const owned = links.filter(({ findings }) => findings.some(({ application }) => application));
  const causes = nearest(owned.length > 0 ? owned : links);
  const place = tenants.length > 1 ? count(tenants.length, 'tenant') : tenants[0];
  return [
    {
      level: Math.max(...causes.map(({ level }) => level)) + 1,
      tone: 'reach',
      caption: 'affects',
      name: names.length > 1 ? count(names.length, 'application') : names.join(''),
      detail: place ? `in ${place}` : '',
      tooltip: listOf(unique(names)),
      findings: [],
      causes,
    },
  ];
}

/** An incident's causes and effects, folded to a few boxes however many findings it has. Ordered by level. */
export function chainOf(incident: Incident, causesFirst: readonly Finding[]): Link[] {
  const levels = levelsOf(causesFirst);
  const links = [...groupBy(causesFirst, ({ id }) => levels.get(id))]
    .sort(([a], [b]) => a - b)
    .flatMap(([level, findings]) => {
      const groups = causesFirst.length <= MOST.unfolded ? findings.map((one) => [one]) : foldLevel(findings, level);
      return groups.flatMap((group) => toLink(group, level));
    });
  const linkOf = new Map(links.flatMap((link) => link.findings.map(({ id }) => [id, link] as const)));
  for (const link of links) {
    const causes = unique(present(link.findings.flatMap(({ causedBy }) => causedBy.map((id) => linkOf.get(id)))));
    link.causes.push(...nearest(causes.filter(({ level }) => level < link.level)));
  }
  return [...links, ...reachLink(incident, links)].sort((a, b) => a.level - b.level);
}
