import type { FleetCluster, FleetReport, SharedIncident } from '../../diagnosis/fleet.js';
import { shortId } from '../../diagnosis/one-incident.js';
import type { Incident } from '../../diagnosis/report.js';
import { shorten } from '../../support/words.js';
import type { RenderOptions } from '../options.js';
import { MARKS, Page } from '../text/page.js';
import { writeTable } from '../text/table.js';
import { SIGNS } from '../wording.js';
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

const MOST = { shared: 8, ofACluster: 3, named: 4 };

/** Writes the first few, and says how many are left. */
function writeSome<T>(page: Page, items: readonly T[], most: number, write: (item: T) => void): void {
  const shown = page.options.verbose ? items : items.slice(0, most);
  for (const item of shown) write(item);
  if (shown.length < items.length) page.line(`  … ${items.length - shown.length} more with --verbose`);
}

function writeShared(page: Page, shared: readonly SharedIncident[]): void {
  if (shared.length === 0) return;
  page.gap();
  page.line(page.paint('In several clusters', 'bold'));
  writeSome(page, shared, MOST.shared, (one) => {
    page.paragraph(`  ${page.paint(...MARKS[one.severity])} `, one.title);
    page.paragraph('    ', whereOf(one, page.options.verbose ? Infinity : MOST.named), { style: 'dim' });
  });
}

function writeCluster(page: Page, cluster: FleetCluster, own: readonly Incident[]): void {
  const { verbose, width } = page.options;
  const limits = limitsOf(cluster);
  if (toneOf(cluster) === 'ok' && own.length + limits.length === 0) return;
  page.gap();
  page.line(page.paint(cluster.context, 'bold'));
  writeSome(page, own, MOST.ofACluster, ({ severity, id, title }) => {
    const lead = `  ${page.paint(...MARKS[severity])} ${page.paint(shortId(id), 'bold')} `;
    page.paragraph(lead, verbose ? title : shorten(title, width - '  ✖ 93a1d0 '.length));
  });
  for (const limit of limits) page.paragraph('  ', limit);
  if (cluster.command) page.line(`  ${page.paint(cluster.command, 'cyan')}`);
}

export function fleetText(fleet: FleetReport, options: RenderOptions): string {
  const page = new Page(options);
  const clusters = worstFirst(fleet);
  const { shared, ownOf } = listed(fleet, options.verbose);
  page.paragraph('', fleetVerdict(fleet), { style: 'bold' });
  page.paragraph('', fleetScope(fleet), { style: 'dim' });
  page.gap();
  const rows = clusters.map((cluster) => [`${SIGNS[toneOf(cluster)]} ${cluster.context}`, ...cellsOf(cluster)]);
  writeTable(page, HEADINGS, rows);
  writeShared(page, shared);
  for (const cluster of clusters) writeCluster(page, cluster, ownOf(cluster));
  return page.toString();
}
