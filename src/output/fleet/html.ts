import type { FleetCluster, FleetReport, SharedIncident } from '../../diagnosis/fleet.js';
import { shortId } from '../../diagnosis/one-incident.js';
import { findingsByIncident } from '../../diagnosis/report.js';
import type { Report } from '../../diagnosis/report.js';
import { present } from '../../support/collections.js';
import { htmlPage } from '../html/page.js';
import { badge, command, list, panel, steps, table } from '../html/parts.js';
import { markup } from '../markup.js';
import type { Content, Markup } from '../markup.js';
import { bylineOf, reachOf, scopeOf, SIGNS } from '../wording.js';
import { cellsOf, fleetScope, fleetVerdict, HEADINGS, limitsOf, toneOf, worstFirst } from './wording.js';

/** A context's name may hold anything, and clusters share incident ids, so anchors go by a cluster's place. */
type AnchorOf = (context: string, incident?: string) => string;

function clusterRow(cluster: FleetCluster, anchorOf: AnchorOf): Content[] {
  const tone = toneOf(cluster);
  return [
    markup`<span class="sign ${tone}" aria-hidden="true">${SIGNS[tone]}</span> <a href="#${anchorOf(cluster.context)}">${cluster.context}</a>`,
    ...cellsOf(cluster),
  ];
}

function sharedRow({ severity, title, incidents }: SharedIncident, anchorOf: AnchorOf): Content[] {
  const links = incidents.map(
    ({ context, id }) => markup`<a href="#${anchorOf(context, id)}">${context} ${shortId(id)}</a>`,
  );
  return [badge(severity), title, list(links)];
}

function incidentsOf(context: string, report: Report, anchorOf: AnchorOf): Markup[] {
  const findingsOf = findingsByIncident(report);
  return report.incidents.map((incident) => {
    const { id, severity, early, title, explanation, remediation, fixCommand } = incident;
    const [root] = findingsOf(incident);
    const facts = present([id, root?.check, ...bylineOf(incident, report.generatedAt), reachOf(incident)]);
    // A link to what a folded part holds unfolds it.
    return markup`<details class="finding">
      <summary>${badge(severity, early)} <span>${title}</span></summary>
      <div id="${anchorOf(context, id)}"><p class="muted">${facts.join(' · ')}</p>
      ${explanation && markup`<p>${explanation}</p>`}
      ${root && list(root.summary === title ? root.evidence : [root.summary, ...root.evidence])}
      ${steps(remediation)}
      ${fixCommand && command(fixCommand)}</div>
    </details>`;
  });
}

function clusterPanel(cluster: FleetCluster, anchorOf: AnchorOf): Markup {
  const { context, report } = cluster;
  const body = [
    report && markup`<p class="muted">${scopeOf(report)}</p>`,
    report && incidentsOf(context, report, anchorOf),
    list(limitsOf(cluster)),
    cluster.command && command(cluster.command),
  ];
  return panel(context, body, anchorOf(context));
}

export function fleetHtml(fleet: FleetReport): string {
  const clusters = worstFirst(fleet);
  const places = new Map(fleet.clusters.map(({ context }, index) => [context, index + 1]));
  const anchorOf: AnchorOf = (context, id) => present(['cluster', places.get(context), id]).join('-');
  const [tone = 'unknown'] = clusters.map(toneOf);
  const verdict = fleetVerdict(fleet);
  const rows = clusters.map((cluster) => clusterRow(cluster, anchorOf));
  const shared = fleet.shared.map((one) => sharedRow(one, anchorOf));
  const body = [
    markup`<section class="verdict ${tone}" aria-label="Summary">
      <span class="sign" aria-hidden="true">${SIGNS[tone]}</span><strong>${verdict}</strong>
    </section>`,
    panel('Clusters', table('Clusters', HEADINGS, rows)),
    shared.length > 0 &&
      panel('In several clusters', table('Shared incidents', ['Severity', 'Incident', 'Where'], shared)),
    clusters.map((cluster) => clusterPanel(cluster, anchorOf)),
  ];
  return htmlPage({ name: 'fleet', verdict, scope: fleetScope(fleet), body });
}
