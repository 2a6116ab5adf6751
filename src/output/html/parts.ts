import type { Remediation, Section, Severity, TreeNode } from '../../diagnosis/report.js';
import { hasPlaceholder } from '../../support/shell.js';
import { markup } from '../markup.js';
import type { Content, Markup } from '../markup.js';
import { SIGNS } from '../wording.js';

const MOST_UNSCROLLED = 8;

export const badge = (severity: Severity): Markup =>
  markup`<span class="badge ${severity}"><span aria-hidden="true">${SIGNS[severity]}</span> ${severity}</span>`;

export const list = (items: readonly Content[]): Content =>
  items.length > 0 && markup`<ul class="facts">${items.map((item) => markup`<li>${item}</li>`)}</ul>`;

export const tenantAttribute = (tenant: string | undefined): Content => tenant && markup` data-tenant="${tenant}"`;

export function table(
  label: string,
  headings: readonly string[],
  rows: readonly (readonly Content[])[],
  tenants: readonly (string | undefined)[] = [],
): Markup {
  const row = (cells: readonly Content[], index: number) =>
    markup`<tr${tenantAttribute(tenants[index])}>${cells.map((cell) => markup`<td>${cell}</td>`)}</tr>`;
  return markup`<div class="scroll${rows.length > MOST_UNSCROLLED && ' long'}" role="group" aria-label="${label}" tabindex="0"><table>
    <thead><tr>${headings.map((heading) => markup`<th scope="col">${heading}</th>`)}</tr></thead>
    <tbody>${rows.map(row)}</tbody>
  </table></div>`;
}

const command = (line: string) =>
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

function sectionBody(section: Section): Content {
  switch (section.type) {
    case 'tree':
      return markup`<ul class="tree">${treeNode(section.root)}</ul>`;
    case 'fields':
      return markup`<dl>${section.fields.map(([label, value]) => markup`<dt>${label}</dt><dd>${value}</dd>`)}</dl>`;
    case 'table':
      return table(section.title, section.headings, section.rows);
    case 'lines':
      return list(section.lines);
  }
}

export const panel = (title: string, body: Content, id?: string): Markup =>
  markup`<section class="panel"${id && markup` id="${id}"`}><h2>${title}</h2>${body}</section>`;

export const sectionPanel = (section: Section): Markup => panel(section.title, sectionBody(section));
