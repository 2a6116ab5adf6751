import { keyOf } from '../resources/object.js';
import { getOrAdd, reachable, unique } from '../support/collections.js';
import { bySeverity, exitStatus, findingsByIncident } from './report.js';
import type { FailOn, Finding, Incident, Report, Severity } from './report.js';

interface Entry {
  readonly context: string;
  /** The `cozy doctor` that looks at this cluster alone. */
  readonly command?: string;
}

export interface ReadCluster extends Entry {
  readonly report: Report;
  readonly error?: never;
}

export interface UnreadCluster extends Entry {
  readonly error: string;
  readonly nextStep?: string;
  readonly report?: never;
}

export type FleetCluster = ReadCluster | UnreadCluster;

/** One fault that several clusters have. */
export interface SharedIncident {
  /** The severity and title are those of the worst of its incidents. */
  readonly severity: Severity;
  readonly title: string;
  readonly incidents: readonly { readonly context: string; readonly id: string }[];
}

/** The JSON contract, described in docs/fleet.md. Fields may be added, and never changed or removed. */
export interface FleetReport {
  readonly schemaVersion: 1;
  /** In the order that they were named. */
  readonly clusters: readonly FleetCluster[];
  /** Worst first, then the most widespread. */
  readonly shared: readonly SharedIncident[];
}

export const wasRead = (cluster: FleetCluster): cluster is ReadCluster => cluster.report !== undefined;

/** What an incident would have in common with the same fault in another cluster. */
function marksOf({ id, roots }: Incident, findings: readonly Finding[]): string[] {
  const marks = findings.slice(0, roots.length).flatMap(({ check, resource, tenant, evidence }) => {
    const causes = evidence.filter((fact) => fact.startsWith('Known cause: '));
    return [...(tenant ? [] : [keyOf(resource)]), ...causes].map((mark) => `${check} ${mark}`);
  });
  return unique([id, ...marks]);
}

export const contextsOf = ({ incidents }: Pick<SharedIncident, 'incidents'>): string[] =>
  unique(incidents.map(({ context }) => context));

export function sharedIncidents(clusters: readonly FleetCluster[]): SharedIncident[] {
  const members = clusters.filter(wasRead).flatMap(({ context, report }) => {
    const findingsOf = findingsByIncident(report);
    return report.incidents.map((incident) => ({ context, incident, marks: marksOf(incident, findingsOf(incident)) }));
  });
  type Member = (typeof members)[number];
  const order = new Map(members.map((member, index) => [member, index]));
  const unvisited = new Map<string, Member[]>();
  for (const member of members) for (const mark of member.marks) getOrAdd(unvisited, mark, () => []).push(member);
  const visit = (mark: string) => {
    const alike = unvisited.get(mark) ?? [];
    unvisited.delete(mark);
    return alike;
  };
  // Starting from the worst makes it the head of its group. The others find their marks visited, and stay alone.
  return members
    .toSorted((a, b) => bySeverity(a.incident, b.incident))
    .map((head) => ({
      severity: head.incident.severity,
      title: head.incident.title,
      incidents: [...reachable([head], ({ marks }) => marks.flatMap(visit))]
        .sort((a, b) => (order.get(a) ?? 0) - (order.get(b) ?? 0))
        .map(({ context, incident: { id } }) => ({ context, id })),
    }))
    .filter((group) => contextsOf(group).length > 1)
    .sort((a, b) => bySeverity(a, b) || contextsOf(b).length - contextsOf(a).length);
}

export function fleetExitStatus({ clusters }: FleetReport, failOn: FailOn): 0 | 1 | 2 | 3 {
  if (!clusters.some(wasRead)) return 2;
  const statuses = clusters.map(({ report }) => (report ? exitStatus(report, failOn) : 3));
  return statuses.includes(1) ? 1 : statuses.includes(3) ? 3 : 0;
}
