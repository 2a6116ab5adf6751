import { bySeverity, findingsByIncident, resourceName } from '../diagnosis/report.js';
import type { Finding, Incident, Report } from '../diagnosis/report.js';
import { groupBy, present, unique } from '../support/collections.js';
import type { RenderOptions } from './options.js';
import { lines, markup } from './markup.js';
import type { Markup } from './markup.js';
import { sectionLines } from './sections.js';
import { scopeOf, verdictOf } from './wording.js';

interface Case {
  readonly name: string;
  readonly outcome: 'passed' | 'failure' | 'error' | 'skipped';
  readonly body?: Markup;
}

function detailsOf(finding: Finding, incident: Incident): string[] {
  const isSymptom = finding.causedBy.length > 0;
  return present([
    `${finding.severity}: ${finding.summary}`,
    ...finding.evidence.map((fact) => `- ${fact}`),
    incident.title !== finding.summary && `${isSymptom ? 'Root cause' : 'Part of'}: ${incident.title}`,
    incident.remediation.length > 0 && 'Fix:',
    ...incident.remediation.flatMap(({ risk, description, command }, index) => [
      `${index + 1}. [${risk}] ${description}`,
      command && `   ${command}`,
    ]),
  ]);
}

function casesOf(report: Report, failOn: RenderOptions['failOn'] = 'warning'): (Case & { check: string })[] {
  const findingsOf = findingsByIncident(report);
  const found = report.incidents.flatMap((incident) =>
    findingsOf(incident).map((finding) => {
      const { check, severity, summary, resource } = finding;
      const details = lines(detailsOf(finding, incident));
      const fails = failOn !== 'never' && bySeverity(finding, { severity: failOn }) <= 0;
      const body = fails
        ? markup`<failure type="${severity}" message="${summary}">${details}</failure>`
        : markup`<system-out>${details}</system-out>`;
      return { check, name: resourceName(resource), outcome: fails ? 'failure' : 'passed', body } as const;
    }),
  );
  const gaps = report.notChecked.map(({ check, reason }) => {
    const body = markup`<error type="not-checked" message="${reason}">Not checked: ${reason}</error>`;
    return { check, name: 'could be completed', outcome: 'error', body } as const;
  });
  const ignored = report.ignored.map(({ check, resource, reason, summary }) => {
    const body = markup`<skipped message="Ignored: ${reason}">${summary}</skipped>`;
    return { check, name: resourceName(resource), outcome: 'skipped', body } as const;
  });
  return [...found, ...gaps, ...ignored];
}

function totals(cases: readonly Case[]): Markup {
  const total = (wanted: Case['outcome']) => cases.filter(({ outcome }) => outcome === wanted).length;
  return markup`tests="${cases.length}" failures="${total('failure')}" errors="${total('error')}" skipped="${total('skipped')}"`;
}

function overview(report: Report): Case {
  const text = [
    verdictOf(report),
    scopeOf(report),
    ...(report.sections ?? []).flatMap((section) => ['', section.title, ...sectionLines(section)]),
    ...report.notes.map((note) => `Note: ${note}`),
  ];
  return { name: 'overview', outcome: 'passed', body: markup`<system-out>${lines(text)}</system-out>` };
}

/** A suite for each check and a case for each finding. It has failures exactly when the exit status is 1. */
export function renderJunit(report: Report, { failOn }: Partial<RenderOptions> = {}): string {
  const byCheck = groupBy(casesOf(report, failOn), ({ check }) => check);
  const suites: { name: string; cases: readonly Case[] }[] = [
    { name: 'cozy-doctor', cases: [overview(report)] },
    ...unique([...byCheck.keys(), ...report.checks]).map((check) => ({
      name: check,
      cases: byCheck.get(check) ?? [{ name: 'no findings', outcome: 'passed' as const }],
    })),
  ];
  // The JUnit schema wants a time without a zone.
  const timestamp = report.generatedAt.replace(/Z$/, '');
  return lines([
    markup`<?xml version="1.0" encoding="UTF-8"?>`,
    markup`<testsuites name="cozy doctor: ${report.cluster.name}" ${totals(suites.flatMap(({ cases }) => cases))}>`,
    ...suites.flatMap(({ name, cases }) => [
      markup`  <testsuite name="${name}" ${totals(cases)} time="0" timestamp="${timestamp}">`,
      ...cases.map(
        (one) => markup`    <testcase classname="${name}" name="${one.name}" time="0">${one.body}</testcase>`,
      ),
      markup`  </testsuite>`,
    ]),
    markup`</testsuites>`,
    '',
  ]).source;
}
