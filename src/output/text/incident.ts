import { shortId } from '../../diagnosis/one-incident.js';
import { resourceName } from '../../diagnosis/report.js';
import type { Finding, Incident, Remediation, Report } from '../../diagnosis/report.js';
import { groupBy, unique, uniqueBy } from '../../support/collections.js';
import { count, listOf, shortenMessage, shortenMiddle } from '../../support/words.js';
import { bylineOf, isDeciding, reachOf, sampleOf } from '../wording.js';
import { MARKS, RISK_STYLES } from './page.js';
import type { Page } from './page.js';
import { writeTable } from './table.js';

// With these an incident fits one screen, however many objects it touches.
const MOST = { rows: 3, facts: 6, symptoms: 4, findings: 10, fact: 540, symptom: 220 };

function writeHeadline(page: Page, { severity, early, title }: Pick<Incident, 'severity' | 'early' | 'title'>): void {
  const [sign, style] = MARKS[severity];
  page.paragraph(`${page.paint(`${sign} ${early ? 'EARLY' : severity.toUpperCase()}`, style, 'bold')}  `, title, {
    hang: 2,
    style: 'bold',
  });
}

function writeSteps(page: Page, steps: readonly Remediation[], indent: string): void {
  steps.forEach(({ description, command, risk }, index) => {
    page.paragraph(`${indent}${index + 1}. ${page.paint(`[${risk}]`, RISK_STYLES[risk])} `, description, {
      hang: indent.length + 3,
    });
    if (command) page.line(`${indent}   ${page.paint(command, 'cyan')}`);
  });
}

function writeEvidence(page: Page, { evidence }: Pick<Finding, 'evidence'>, indent: string, isWhole: boolean): void {
  const isShort = isWhole || evidence.length <= MOST.facts + 1;
  const shown = evidence.filter((fact, index) => isShort || index < MOST.facts || isDeciding(fact));
  for (const fact of shown) page.paragraph(`${indent}- `, isWhole ? fact : shortenMessage(fact, MOST.fact));
  if (shown.length < evidence.length) page.line(`${indent}  … ${evidence.length - shown.length} more (--verbose)`);
}

function writeMembers(page: Page, roots: readonly Finding[], isWhole: boolean): void {
  const headings = Object.keys(roots[0]?.columns ?? { Object: '' });
  const namespaced = roots.some(({ resource }) => resource.namespace);
  const cells = ({ resource, columns }: Finding) => [
    ...(namespaced ? [resource.namespace ?? ''] : []),
    ...headings.map((heading, index) => columns?.[heading] ?? (index === 0 ? resource.name : '')),
  ];
  const rows = uniqueBy(roots.map(cells), (row) => row.slice(0, namespaced ? 2 : 1).join('/'));
  const shown = isWhole || rows.length <= MOST.rows + 1 ? rows : rows.slice(0, MOST.rows);
  writeTable(page, namespaced ? ['Namespace', ...headings] : headings, shown);
  if (shown.length < rows.length) page.line(`  … ${rows.length - shown.length} more (--verbose lists all)`);
}

function writeSymptoms(page: Page, symptoms: readonly Finding[]): void {
  const groups = [...groupBy(symptoms, ({ check }) => check)];
  const shown = groups.length <= MOST.symptoms + 1 ? groups : groups.slice(0, MOST.symptoms);
  page.line('  Also causes:');
  for (const [check, findings] of shown) {
    const names = findings.map(({ resource }) => resourceName(resource).slice(resource.kind.length + 1));
    const kinds = unique(findings.map(({ resource }) => resource.kind));
    const text =
      findings.length === 1
        ? findings[0]?.summary
        : `${check} on ${count(findings.length, kinds.length === 1 ? `${kinds[0]}` : 'object')}: ${listOf(names, 1)}`;
    page.paragraph('  - ', shortenMiddle(text ?? '', MOST.symptom));
  }
  if (shown.length < groups.length)
    page.paragraph(
      '  - ',
      listOf(
        groups.slice(shown.length).map(([check, all]) => `${check} (${all.length})`),
        8,
      ),
    );
}

function writeReach(page: Page, incident: Incident, namesThem: boolean, isWhole: boolean): void {
  const isWide = incident.tenants.length > 1 || incident.applications.length > 1;
  const reach = isWide && reachOf(incident, isWhole ? Infinity : namesThem ? 3 : 0);
  if (reach) page.paragraph('  ', reach);
}

function writeEveryFinding(page: Page, findings: readonly Finding[], told: readonly Remediation[]): void {
  const isNew = (step: Remediation) =>
    !told.some(({ description, command }) => description === step.description && command === step.command);
  for (const finding of findings) {
    const [sign, style] = MARKS[finding.severity];
    page.gap();
    page.paragraph(`  ${page.paint(sign, style)} `, `${finding.check}: ${finding.summary}`);
    writeEvidence(page, finding, '    ', true);
    // Beside the incident's fix, a symptom's own steps are a distraction.
    if (page.options.verbose) writeSteps(page, finding.remediation.filter(isNew), '    ');
  }
}

export function writeIncident(page: Page, incident: Incident, findings: readonly Finding[], report: Report): void {
  const isWhole = page.options.verbose || report.incident !== undefined;
  const roots = findings.slice(0, incident.roots.length);
  const symptoms = findings.slice(roots.length);
  const isGroup = unique(roots.map(({ resource }) => resourceName(resource))).length > 1;
  page.gap();
  writeHeadline(page, incident);
  page.paragraph('  ', [shortId(incident.id), ...bylineOf(incident, report.generatedAt)].join(' · '), { style: 'dim' });
  if (incident.explanation) page.paragraph('  ', incident.explanation);
  if (isGroup) {
    page.gap();
    writeMembers(page, roots, isWhole);
    page.gap();
    writeEvidence(page, { evidence: sampleOf(roots) }, '  ', isWhole);
  } else {
    for (const root of roots) {
      if (root !== roots[0]) page.paragraph('  ', root.summary);
      writeEvidence(page, root, '  ', isWhole);
    }
  }
  if (symptoms.length > 0) writeSymptoms(page, symptoms);
  const others = incident.contributesTo.map(shortId);
  if (others.length > 0)
    page.paragraph('  ', `It also contributes to ${others.length > 1 ? 'incidents' : 'incident'} ${listOf(others)}.`);
  // A table of tenants' objects has named them already.
  writeReach(page, incident, !isGroup || !roots[0]?.tenant, isWhole);
  const rest = isGroup ? findings : symptoms;
  if (page.options.verbose || (isWhole && rest.length <= MOST.findings))
    writeEveryFinding(page, rest, incident.remediation);
  if (incident.remediation.length > 0) {
    page.gap();
    page.line(page.paint(incident.settling ? '  Still to do:' : '  Fix:', 'bold'));
    writeSteps(page, incident.remediation, '  ');
    if (incident.fixCommand) page.line(`  To apply it: ${page.paint(incident.fixCommand, 'cyan')}`);
  }
}
