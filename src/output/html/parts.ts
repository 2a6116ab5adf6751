import { resourceName } from '../../diagnosis/report.js';
import { present } from '../../support/collections.js';
import type { Finding, Incident, Remediation, Section, Severity, TreeNode } from '../../diagnosis/report.js';
import { hasPlaceholder } from '../../support/shell.js';
import { markup } from '../markup.js';
import type { Content, Markup } from '../markup.js';
import { SIGNS } from '../wording.js';

type IncidentOf = (finding: string | undefined) => Incident | undefined;

const MOST_UNSCROLLED = 8;

export const badge = (severity: Severity, early?: boolean): Markup =>
  markup`<span class="badge ${severity}"><span aria-hidden="true">${SIGNS[severity]}</span> ${early ? 'early' : severity}</span>`;

export const list = (items: readonly Content[]): Content =>
  items.length > 0 && markup`<ul class="facts">${items.map((item) => markup`<li>${item}</li>`)}</ul>`;

/** What the filters know of a finding: its tenant, and the ways in which people type its object. */
export function filterAttributes({ tenant, resource, application }: Finding): Markup {
  const names = present([`${resource.kind}/${resource.name}`, resourceName(resource).replace(' ', '/'), application]);
  return markup`${tenant && markup` data-tenant="${tenant}"`} data-names="${names.join(' ')}"`;
}

export function table(
  label: string,
  headings: readonly string[],
  rows: readonly (readonly Content[])[],
  attributes: readonly Markup[] = [],
): Markup {
  const row = (cells: readonly Content[], index: number) =>
    markup`<tr${attributes[index]}>${cells.map((cell, column) => markup`<td data-heading="${headings[column]}"><div>${cell}</div></td>`)}</tr>`;
  return markup`<div class="scroll${rows.length > MOST_UNSCROLLED && ' long'}" role="group" aria-label="${label}" tabindex="0"><table>
    <thead><tr>${headings.map((heading) => markup`<th scope="col">${heading}</th>`)}</tr></thead>
    <tbody>${rows.map(row)}</tbody>
  </table></div>`;
}

export const command = (line: string) =>
  markup`<div class="command"><pre><code>${line}</code></pre><button type="button" class="copy needs-script">Copy</button></div>
    ${hasPlaceholder(line) && markup`<p class="hint">Fill in the part between &lt; and &gt; first.</p>`}`;

export function steps(remediation: readonly Remediation[]): Content {
  const items = remediation.map(
    (step) =>
      markup`<li><p><span class="risk ${step.risk}">${step.risk}</span> ${step.description}</p>${step.command && command(step.command)}</li>`,
  );
  return items.length > 0 && markup`<ol class="steps">${items}</ol>`;
}

function treeNode({ label, state, verdict, rootCause, children }: TreeNode): Markup {
  return markup`<li>
    <div><span class="sign ${verdict}" role="img" aria-label="${verdict}">${SIGNS[verdict]}</span> <b>${label}</b> <span class="muted">${state}</span>${rootCause && markup` <span class="badge ${verdict}">root cause</span>`}</div>
    ${children.length > 0 && markup`<ul>${children.map(treeNode)}</ul>`}
  </li>`;
}

/** A line is written for a terminal, with a dash and perhaps a severity before it. */
function lineItem(line: string, incident: Incident | undefined): Content {
  const [, severity, text = line] = /^(?:- )?(?:\[(critical|warning|info)\] )?(.*)$/s.exec(line) ?? [];
  const words = incident ? markup`<a href="#incident-${incident.id}">${text}</a>` : text;
  return markup`${severity && markup`${badge(severity as Severity)} `}${words}`;
}

function sectionBody(section: Section, incidentOf: IncidentOf): Content {
  switch (section.type) {
    case 'tree':
      return markup`<ul class="tree">${treeNode(section.root)}</ul>`;
    case 'fields':
      return markup`<dl>${section.fields.map(([label, value]) => markup`<dt>${label}</dt><dd>${value}</dd>`)}</dl>`;
    case 'table':
      return table(section.title, section.headings, section.rows);
    case 'lines':
      return list(section.lines.map((line, index) => lineItem(line, incidentOf(section.findings?.[index]))));
  }
}

export const panel = (title: string, body: Content, id?: string): Markup =>
  markup`<section class="panel"${id && markup` id="${id}"`}><h2>${title}</h2>${body}</section>`;

export const sectionPanel = (section: Section, incidentOf: IncidentOf): Markup =>
  panel(section.title, sectionBody(section, incidentOf));
