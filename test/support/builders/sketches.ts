import type { Report } from '../../../src/diagnosis/report.js';
import { formatTime, MINUTE } from '../../../src/support/time.js';
import { NOW } from './object.js';

const CHECKS = ['lag', 'loop', 'node', 'timeout'];

/** `critical loop web`, or `warning node cozy-system/a`. The namespace is tenant-a unless given. */
export function findingFrom(text: string, causedBy: string[] = []) {
  const [severity, check, path] = text.split(' ');
  const [name, namespace = 'tenant-a'] = path.split('/').reverse();
  const resource = { apiVersion: 'v1', kind: 'Thing', namespace, name };
  return {
    id: `${check}:${namespace}/${name}`,
    check,
    severity,
    resource,
    summary: text,
    evidence: [],
    causedBy,
    remediation: [],
  };
}

/** By incident id: `'warning lag a, warning lag b > critical loop web'` lists roots, then their symptoms. */
export type Sketch = Record<string, string>;

export function reportFrom(sketch: Sketch, minute = 0, more: object = {}): Report {
  const parts = Object.entries(sketch).map(([id, text]) => {
    const [causes, effects] = text.split(' > ');
    const roots = causes.split(', ').map((one) => findingFrom(one));
    const findings = [...roots, ...(effects?.split(', ') ?? []).map((one) => findingFrom(one, [roots[0].id]))];
    const incident = {
      id,
      severity: ['critical', 'warning', 'info'].find((severity) => text.includes(severity)),
      title: roots[0].summary,
      findings: findings.map((finding) => finding.id),
      roots: roots.map((root) => root.id),
      contributesTo: [],
      tenants: ['tenant-a'],
      applications: [],
      remediation: [
        { description: 'Look.', command: `kubectl describe thing ${roots[0].resource.name}`, risk: 'safe' },
      ],
    };
    return { incident, findings };
  });
  const findings = parts.flatMap((part) => part.findings);
  const total = (severity: string) => findings.filter((finding) => finding.severity === severity).length;
  return {
    schemaVersion: 1,
    generatedAt: formatTime(NOW + minute * MINUTE),
    clock: 'flag',
    cluster: { name: 'prod', cozystackVersion: '1.6.1' },
    checks: CHECKS,
    counts: { objects: 1, releases: 1, vms: 0 },
    summary: { critical: total('critical'), warning: total('warning'), info: total('info') },
    incidents: parts.map(({ incident }) => incident),
    findings,
    notChecked: [],
    ignored: [],
    notes: [],
    ...more,
  };
}
