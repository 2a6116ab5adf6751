import { resourceName } from '../../diagnosis/report.js';
import type { Finding, Incident } from '../../diagnosis/report.js';
import { present, unique } from '../../support/collections.js';
import { count, shorten } from '../../support/words.js';
import { markup } from '../markup.js';
import type { Content, Markup } from '../markup.js';
import { bylineOf, explainHint, reachOf, sampleOf, tableOf } from '../wording.js';
import { chainOf } from './chain.js';
import { badge, command, filterAttributes, list, steps, table } from './parts.js';
import { picture } from './picture.js';

export interface Card {
  readonly incident: Incident;
  readonly findings: readonly Finding[];
  readonly contributesTo: readonly Incident[];
  readonly alsoCausedBy: readonly Incident[];
  readonly isOpen: boolean;
  /** The time of the report. */
  readonly now: string;
}

const MOST_RELATED = 10;

const part = (heading: string, body: Content) => body && markup`<h4>${heading}</h4>${body}`;

const related = (incidents: readonly Incident[]) =>
  list(
    present([
      ...incidents
        .slice(0, MOST_RELATED)
        .map(({ id, title }) => markup`<a class="unsearched" href="#incident-${id}">${shorten(title, 160)}</a>`),
      incidents.length > MOST_RELATED && markup`${count(incidents.length - MOST_RELATED, 'more incident')}`,
    ]),
  );

function findingDetails(finding: Finding, { remediation: told }: Incident): Markup {
  const { severity, summary, check, resource, evidence, remediation } = finding;
  const ownSteps = remediation.filter(
    (step) => !told.some(({ description, command }) => description === step.description && command === step.command),
  );
  return markup`<details class="finding"${filterAttributes(finding)}>
    <summary>${badge(severity)} <span>${summary}</span></summary>
    <div><p class="muted">${check} · ${resourceName(resource)}</p>${list(evidence)}${steps(ownSteps)}</div>
  </details>`;
}

function rootEvidence(roots: readonly Finding[]): Content {
  const facts = roots.flatMap((root, index) => [...(index > 0 ? [root.summary] : []), ...root.evidence]);
  const objects = roots.map(
    (root) => markup`<p class="muted"${filterAttributes(root)}>${root.check} · ${resourceName(root.resource)}</p>`,
  );
  return markup`${objects}${part('Evidence', list(facts))}`;
}

function rootTable(roots: readonly Finding[]): Content {
  const { headings, rows } = tableOf(roots);
  return markup`<div class="members"><h4><span class="count">${roots.length}</span> with this cause</h4>
    ${table('Objects with this cause', headings, rows, roots.map(filterAttributes))}</div>
    ${part('Evidence from one of them', list(sampleOf(roots)))}`;
}

export function incidentCard({ incident, findings, contributesTo, alsoCausedBy, isOpen, now }: Card): Markup {
  const { id, severity, title, explanation, tenants, remediation, early, settling, fixCommand } = incident;
  const roots = findings.slice(0, incident.roots.length);
  const isGroup = unique(roots.map(({ resource }) => resourceName(resource))).length > 1;
  const others = isGroup ? findings : findings.slice(roots.length);
  const checks = unique(roots.map(({ check }) => check));
  const facts = present([
    ...bylineOf(incident, now),
    ...checks,
    findings.length > 1 && count(findings.length, 'finding'),
    tenants.length > 2 ? count(tenants.length, 'tenant') : tenants.join(', '),
  ]);
  const hint = explainHint(checks[0]);
  const reach = reachOf(incident, MOST_RELATED);
  const rest = markup`<details class="findings members"${others.length <= 5 && markup` open`}>
    <summary>${isGroup ? 'Findings' : 'Symptoms'}: <span class="count">${others.length}</span></summary>
    ${others.map((finding) => findingDetails(finding, incident))}
  </details>`;
  return markup`<details class="incident ${severity}" id="incident-${id}" data-severity="${severity}" data-tenants="${JSON.stringify(tenants)}"${isOpen && markup` open`}>
    <summary>${badge(severity, early)}<h3>${title}</h3><span class="muted"><a class="id" href="#incident-${id}" title="A link to this incident">${id}</a> · ${facts.join(' · ')}</span></summary>
    <div class="body">
      ${explanation && markup`<p>${explanation}</p>`}
      <figure>${picture(chainOf(incident, findings))}</figure>
      ${isGroup ? rootTable(roots) : rootEvidence(roots)}
      ${reach && markup`<p>${reach}</p>`}
      ${part('Also caused by', related(alsoCausedBy))}
      ${part('Also contributes to', related(contributesTo))}
      ${part(settling ? 'Still to do' : 'Fix', steps(remediation))}
      ${fixCommand && part('To apply it', command(fixCommand))}
      ${others.length > 0 && rest}
      ${hint && markup`<p class="hint unsearched">More: <code>${hint}</code></p>`}
    </div>
  </details>`;
}
