import { findingsByIncident, resourceName, SEVERITIES } from '../../diagnosis/report.js';
import type { Incident, Report, Severity } from '../../diagnosis/report.js';
import { groupBy, present, unique } from '../../support/collections.js';
import { count } from '../../support/words.js';
import { lines, markup } from '../markup.js';
import type { Content, Markup } from '../markup.js';
import { gapsOf, scopeOf, SIGNS, verdictOf } from '../wording.js';
import { incidentCard } from './incident.js';
import { htmlPage } from './page.js';
import { list, panel, sectionPanel, table } from './parts.js';

const MOST_OPEN = 5;
const LABELS: Record<Severity, string> = { critical: 'Critical', warning: 'Warning', info: 'Info' };

function summary(report: Report): Markup {
  const { incidents, findings, notChecked } = report;
  const faults = incidents.filter(({ severity, early }) => severity !== 'info' || early);
  const [first] = faults;
  const tone = first?.severity ?? (notChecked.length > 0 ? 'unknown' : 'ok');
  const tenants = unique(faults.flatMap((incident) => incident.tenants));
  const applications = unique(faults.flatMap((incident) => incident.applications));
  const facts = present([
    findings.length > 0 && `${count(findings.length, 'finding')} traced to ${count(incidents.length, 'cause')}.`,
    tenants.length > 0 &&
      `Affects ${applications.length > 0 ? `${count(applications.length, 'application')} in ` : ''}${count(tenants.length, 'tenant')}.`,
  ]);
  return markup`<section class="verdict ${tone}" aria-label="Summary">
    <span class="sign" aria-hidden="true">${SIGNS[tone]}</span>
    <div><strong>${verdictOf(report)}</strong>
    <p>${facts.join(' ')}${report.sections && first && markup` <a href="#incident-${first.id}">Go to the cause.</a>`}${notChecked.length > 0 && markup` <a href="#not-checked">See what was not checked.</a>`}</p></div>
  </section>`;
}

function filters({ incidents }: Report): Markup {
  const tenants = unique(incidents.flatMap((incident) => incident.tenants)).sort();
  const toggle = (severity: Severity) =>
    markup`<label class="toggle ${severity}"><input type="checkbox" name="severity" value="${severity}" checked autocomplete="off">${LABELS[severity]} <b>${incidents.filter((incident) => incident.severity === severity).length}</b></label>`;
  return markup`<div class="filters needs-script" role="search">
    <div class="toggles" role="group" aria-label="Severity">${SEVERITIES.map(toggle)}</div>
    <select id="tenant" aria-label="Tenant" autocomplete="off"${tenants.length === 0 && markup` hidden`}><option value="">All tenants</option>${tenants.map((tenant) => markup`<option value="${tenant}">${tenant}</option>`)}</select>
    <input id="search" type="search" placeholder="Search" aria-label="Search" autocomplete="off">
    <button type="button" id="fold">Collapse all</button>
  </div>
  <p id="shown" class="muted" role="status"></p>`;
}

function incidentList(report: Report): Content {
  const { incidents } = report;
  if (incidents.length === 0) return false;
  const findingsOf = findingsByIncident(report);
  const byId = new Map(incidents.map((incident) => [incident.id, incident]));
  const links = incidents.flatMap((cause) => cause.contributesTo.map((id) => ({ cause, id })));
  const linksTo = groupBy(links, ({ id }) => id);
  const cards = incidents.map((incident, index) =>
    incidentCard({
      incident,
      findings: findingsOf(incident),
      contributesTo: present(incident.contributesTo.map((id) => byId.get(id))),
      alsoCausedBy: (linksTo.get(incident.id) ?? []).map(({ cause }) => cause),
      now: report.generatedAt,
      isOpen: index === 0 || (index < MOST_OPEN && incident.severity !== 'info'),
    }),
  );
  return markup`<section><h2 class="unseen">Incidents</h2>${filters(report)}${lines(cards)}</section>`;
}

function limits(report: Report): Content {
  const { ignored, notes, checks } = report;
  const gaps = gapsOf(report).map((gap) => markup`<b>${gap.checks.join(', ')}</b>: ${gap.reason}`);
  const setAside = ignored.map(({ check, resource, severity, reason, expires }) => [
    resourceName(resource),
    check,
    severity,
    reason,
    expires ?? 'never',
  ]);
  return [
    gaps.length > 0 && panel('Not checked', list(gaps), 'not-checked'),
    ignored.length > 0 &&
      panel('Ignored', table('Ignored', ['Object', 'Check', 'Severity', 'Reason', 'Expires'], setAside)),
    notes.length > 0 && panel('Notes', list(notes)),
    markup`<details class="muted"><summary>${count(checks.length, 'check')} ran</summary><p>${checks.join(', ')}</p></details>`,
  ];
}

/** One page that needs nothing else. Without scripts it loses only its filters and buttons. */
export function renderHtml(report: Report): string {
  const incidentOf = new Map<string | undefined, Incident>(
    report.incidents.flatMap((one) => one.findings.map((id) => [id, one])),
  );
  const body = markup`${summary(report)}${report.sections?.map((section) => sectionPanel(section, (finding) => incidentOf.get(finding)))}${incidentList(report)}${limits(report)}`;
  return htmlPage({ name: report.cluster.name, verdict: verdictOf(report), scope: scopeOf(report), body });
}
