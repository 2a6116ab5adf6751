import { SEVERITIES } from '../diagnosis/report.js';
import type { Report } from '../diagnosis/report.js';
import { groupBy, unique } from '../support/collections.js';
import { printable } from '../support/words.js';

export interface Gauge {
  /** Without the `cozy_doctor_` prefix. */
  readonly name: string;
  readonly help: string;
  readonly samples: readonly { readonly labels?: Readonly<Record<string, string>>; readonly value: number }[];
}

export const gauge = (name: string, help: string, value: number): Gauge => ({ name, help, samples: [{ value }] });

const labelList = (labels: Readonly<Record<string, string>>) =>
  Object.entries(labels)
    .map(([name, value]) => `${name}="${printable(value).replace(/["\\]/g, '\\$&')}"`)
    .join(',');

/** Prometheus's text format, with the cluster's name on every series. */
export function renderGauges(cluster: string, gauges: readonly Gauge[]): string {
  const lines = gauges.flatMap(({ name, help, samples }) => [
    `# HELP cozy_doctor_${name} ${help}`,
    `# TYPE cozy_doctor_${name} gauge`,
    ...samples.map(({ labels, value }) => `cozy_doctor_${name}{${labelList({ cluster, ...labels })}} ${value}`),
  ]);
  return lines.map((line) => `${line}\n`).join('');
}

/** No label holds an object's name, so the series are as many on any cluster. Zeros are written, so alerts resolve. */
function gaugesOf(report: Report): Gauge[] {
  const { incidents, findings, counts } = report;
  const checks = unique([...report.checks, ...[...findings, ...report.notChecked].map(({ check }) => check)]);
  const incomplete = new Set(report.notChecked.map(({ check }) => check));
  const found = groupBy(findings, ({ check, severity }) => `${check} ${severity}`);
  const faults = incidents.filter(({ severity }) => severity !== 'info');
  return [
    {
      name: 'info',
      help: 'Always 1. Carries the installed Cozystack version.',
      samples: [{ labels: { cozystack_version: report.cluster.cozystackVersion ?? 'unknown' }, value: 1 }],
    },
    gauge('report_timestamp_seconds', 'The time that the report describes.', Date.parse(report.generatedAt) / 1000),
    {
      name: 'incidents',
      help: 'Incidents: root causes, each with its symptoms.',
      samples: SEVERITIES.map((severity) => ({
        labels: { severity },
        value: incidents.filter((incident) => incident.severity === severity).length,
      })),
    },
    {
      name: 'findings',
      help: 'Findings, causes and symptoms alike.',
      samples: checks.flatMap((check) =>
        SEVERITIES.map((severity) => ({
          labels: { check, severity },
          value: found.get(`${check} ${severity}`)?.length ?? 0,
        })),
      ),
    },
    {
      name: 'check_incomplete',
      help: '1 if the check could not be completed, so that its silence does not mean health.',
      samples: checks.map((check) => ({ labels: { check }, value: Number(incomplete.has(check)) })),
    },
    gauge('ignored_findings', 'Findings that an ignore rule set aside.', report.ignored.length),
    gauge(
      'affected_tenants',
      'Tenants touched by a warning or critical incident.',
      unique(faults.flatMap(({ tenants }) => tenants)).length,
    ),
    gauge(
      'affected_applications',
      'Applications touched by a warning or critical incident.',
      unique(faults.flatMap(({ applications }) => applications)).length,
    ),
    gauge('objects', 'Objects read.', counts.objects),
    gauge('releases', 'HelmReleases read.', counts.releases),
    gauge('virtual_machines', 'VirtualMachines read.', counts.vms),
  ];
}

export const renderPrometheus = (report: Report): string => renderGauges(report.cluster.name, gaugesOf(report));
