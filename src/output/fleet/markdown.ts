import type { FleetCluster, FleetReport } from '../../diagnosis/fleet.js';
import { shortId } from '../../diagnosis/one-incident.js';
import type { Incident } from '../../diagnosis/report.js';
import { present } from '../../support/collections.js';
import type { RenderOptions } from '../options.js';
import { bullets, codeBlock, table, text } from '../markdown/syntax.js';
import { SIGNS, whomOf } from '../wording.js';
import {
  cellsOf,
  fleetScope,
  fleetVerdict,
  HEADINGS,
  limitsOf,
  listed,
  toneOf,
  whereOf,
  worstFirst,
} from './wording.js';

const MOST = { shared: 20, ofACluster: 5, named: 10 };

function someRows(headings: readonly string[], rows: readonly (readonly string[])[], most: number): string[] {
  return present([
    rows.length > 0 && table(headings, rows.slice(0, most)),
    rows.length > most && `… ${rows.length - most} more; \`--verbose\` lists all.`,
  ]);
}

function clusterPart(cluster: FleetCluster, own: readonly Incident[], most: number): string[] {
  const limits = limitsOf(cluster);
  if (toneOf(cluster) === 'ok' && own.length + limits.length === 0) return [];
  const rows = own.map((one) => [`${SIGNS[one.severity]} ${one.severity}`, shortId(one.id), one.title, whomOf(one)]);
  return present([
    `## ${text(cluster.context)}`,
    ...someRows(['Severity', 'Id', 'Only here', 'Affects'], rows, most),
    bullets(limits),
    cluster.command && codeBlock([cluster.command], 'sh'),
  ]);
}

export function fleetMarkdown(fleet: FleetReport, { verbose }: RenderOptions): string {
  const most = (name: keyof typeof MOST) => (verbose ? Infinity : MOST[name]);
  const clusters = worstFirst(fleet);
  const { shared, ownOf } = listed(fleet, verbose);
  const rows = clusters.map((cluster) => [`${SIGNS[toneOf(cluster)]} ${cluster.context}`, ...cellsOf(cluster)]);
  const common = shared.map((one) => [
    `${SIGNS[one.severity]} ${one.severity}`,
    one.title,
    whereOf(one, most('named')),
  ]);
  const blocks = present([
    `# ${fleetVerdict(fleet)}`,
    text(fleetScope(fleet)),
    table(HEADINGS, rows),
    shared.length > 0 && '## In several clusters',
    ...someRows(['Severity', 'Incident', 'Where'], common, most('shared')),
    ...clusters.flatMap((cluster) => clusterPart(cluster, ownOf(cluster), most('ofACluster'))),
  ]);
  return `${blocks.join('\n\n')}\n`;
}
