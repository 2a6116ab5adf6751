import { groupBy } from '../support/collections.js';
import type { Incident } from './report.js';

/** Worst first, except that an incident comes after those that contribute to it. */
export function causesFirst(incidents: readonly Incident[]): Incident[] {
  const links = incidents.flatMap((cause) => cause.contributesTo.map((id) => ({ cause, id })));
  const linksTo = groupBy(links, ({ id }) => id);
  const seen = new Set<Incident>();
  const ordered: Incident[] = [];
  const visit = (incident: Incident) => {
    if (seen.has(incident)) return;
    seen.add(incident);
    for (const { cause } of linksTo.get(incident.id) ?? []) visit(cause);
    ordered.push(incident);
  };
  incidents.forEach(visit);
  return ordered;
}
