import { contextsOf, wasRead } from '../../diagnosis/fleet.js';
import type { FleetCluster, FleetReport, SharedIncident } from '../../diagnosis/fleet.js';
import { shortId } from '../../diagnosis/one-incident.js';
import type { Incident, Report } from '../../diagnosis/report.js';
import { groupBy, present } from '../../support/collections.js';
import { count, listOf } from '../../support/words.js';
import { gapsOf } from '../wording.js';

// What the formats of a fleet say in the same words. All of it is plain text, which each format must escape.

const TONES = ['critical', 'unknown', 'warning', 'info', 'ok'] as const;
export type Tone = (typeof TONES)[number];

export const isFault = ({ severity, early }: Pick<Incident, 'severity' | 'early'>): boolean =>
  severity !== 'info' || early === true;

/** A cluster is `ok` only if all was checked. */
export function toneOf({ report }: FleetCluster): Tone {
  if (!report) return 'unknown';
  return report.incidents.find(isFault)?.severity ?? (report.notChecked.length > 0 ? 'unknown' : 'ok');
}

/** A cluster that cannot be read may be the worst off, so it comes before those with warnings. */
export const worstFirst = ({ clusters }: FleetReport): FleetCluster[] =>
  clusters.toSorted((a, b) => TONES.indexOf(toneOf(a)) - TONES.indexOf(toneOf(b)));

/** `5 clusters: 2 with faults, 1 not read, 2 healthy` */
export function fleetVerdict({ clusters }: FleetReport): string {
  const classOf = ({ report }: FleetCluster) => {
    if (!report) return 'not read';
    if (report.incidents.some(isFault)) return 'with faults';
    if (report.notChecked.length > 0) return 'not fully checked';
    return report.namespace ? 'healthy in one namespace' : 'healthy';
  };
  const classes = groupBy(clusters, classOf);
  const parts = (['with faults', 'not read', 'not fully checked', 'healthy in one namespace', 'healthy'] as const).map(
    (name) => classes.has(name) && `${classes.get(name)?.length} ${name}`,
  );
  return `${count(clusters.length, 'cluster')}: ${present(parts).join(', ')}`;
}

export function fleetScope({ clusters }: FleetReport): string {
  const times = clusters.filter(wasRead).map(({ report }) => report.generatedAt);
  return times.length > 0 ? `As of ${times.sort()[0]}` : 'No cluster could be read';
}

function stateOf({ incidents, notChecked, ignored, namespace }: Report): string {
  const sizes = groupBy(incidents, ({ severity, early }) => (early ? 'early' : severity));
  const [critical, warning, early] = (['critical', 'warning', 'early'] as const).map((name) => sizes.get(name)?.length);
  const parts = present([
    critical && `${critical} critical`,
    warning && count(warning, 'warning'),
    early && count(early, 'early fault'),
    !incidents.some(isFault) && notChecked.length === 0 && 'no faults',
    notChecked.length > 0 && `${notChecked.length} not checked`,
    ignored.length > 0 && `${ignored.length} ignored`,
  ]);
  return `${parts.join(', ')}${namespace ? ` in ${namespace}` : ''}`;
}

export const HEADINGS = ['Cluster', 'State', 'Cozystack', 'Releases', 'VMs'];

/** The cells after the cluster's name. */
export const cellsOf = ({ report }: FleetCluster): string[] =>
  report
    ? [stateOf(report), report.cluster.cozystackVersion ?? '?', `${report.counts.releases}`, `${report.counts.vms}`]
    : ['not read', '-', '-', '-'];

/** Why a cluster's row is not the whole truth. */
export function limitsOf(cluster: FleetCluster): string[] {
  if (!wasRead(cluster)) return present([cluster.error, cluster.nextStep]);
  const [widest, ...others] = gapsOf(cluster.report);
  const more = others.length > 0 ? `, and ${count(others.length, 'more reason')}` : '';
  return present([widest && `Not checked: ${widest.reason}${more}.`, ...cluster.report.notes]);
}

/** `ams and fra: 93a1d0`, or `ams: 93a1d0; fra: 7be201` where the ids differ. */
export function whereOf(shared: SharedIncident, limit: number): string {
  const byId = [...groupBy(shared.incidents, ({ id }) => shortId(id))];
  if (byId.length > limit) return `${listOf(contextsOf(shared), limit)}: ${count(byId.length, 'incident')}`;
  return byId.map(([id, incidents]) => `${listOf(contextsOf({ incidents }), limit)}: ${id}`).join('; ');
}

/** What a list shows: the shared incidents, and for each cluster those that no other has. */
export function listed(fleet: FleetReport, withNotices: boolean) {
  const shared = fleet.shared.filter(({ severity }) => withNotices || severity !== 'info');
  const told = new Set(shared.flatMap(({ incidents }) => incidents.map(({ context, id }) => `${id} ${context}`)));
  const ownOf = ({ context, report }: FleetCluster): Incident[] =>
    (report?.incidents ?? []).filter((one) => (withNotices || isFault(one)) && !told.has(`${one.id} ${context}`));
  return { shared, ownOf };
}
