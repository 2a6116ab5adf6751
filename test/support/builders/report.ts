import { effectOf } from '../../../src/remedies/operation.js';
import fc from 'fast-check';
import type { Finding, Incident, Remediation, Report } from '../../../src/diagnosis/report.js';
import { present, unique } from '../../../src/support/collections.js';
import { commandLine, kubectl } from '../../../src/support/shell.js';

/** `path` is `namespace/name`, or a name alone. */
export function finding(check: string, path: string, more: Partial<Finding> & { causes?: Finding[] } = {}): Finding {
  const [name = '', namespace] = path.split('/').reverse();
  const { causes = [], ...fields } = more;
  return {
    id: `${check}:${path}`,
    check,
    severity: 'warning',
    resource: { apiVersion: 'v1', kind: namespace ? 'HelmRelease' : 'Node', namespace, name },
    ...(namespace?.startsWith('tenant-') && { tenant: namespace, application: `Postgres/${name}` }),
    summary: `${path} has ${check}.`,
    evidence: [`A fact about ${name}.`],
    causedBy: causes.map(({ id }) => id),
    remediation: [],
    ...fields,
  };
}

/** Takes findings with causes first. */
export function incident(findings: Finding[], more: Partial<Incident> = {}) {
  const [head] = findings;
  const whole: Incident = {
    id: head.id.replace(/\W/g, '-'),
    severity: head.severity,
    title: head.summary,
    findings: findings.map(({ id }) => id),
    roots: findings.filter(({ causedBy }) => causedBy.length === 0).map(({ id }) => id),
    contributesTo: [],
    tenants: unique(present(findings.map(({ tenant }) => tenant))),
    applications: present(findings.map(({ tenant, application }) => application && `${tenant}/${application}`)),
    move: 'operator',
    remediation: head.remediation,
    ...more,
  };
  return { incident: whole, findings };
}

export function report(incidents: ReturnType<typeof incident>[] = [], more: Partial<Report> = {}): Report {
  const findings = incidents.flatMap((one) => one.findings);
  const total = (wanted: string) => findings.filter(({ severity }) => severity === wanted).length;
  return {
    schemaVersion: 1,
    generatedAt: '2026-08-28T14:00:00Z',
    clock: 'flag',
    cluster: { name: 'prod', cozystackVersion: '1.6.1' },
    checks: unique(['release-loop', 'node-down', ...findings.map(({ check }) => check)]),
    counts: { objects: 90, releases: 12, vms: 3 },
    summary: { critical: total('critical'), warning: total('warning'), info: total('info') },
    incidents: incidents.map((one) => one.incident),
    findings,
    notChecked: [],
    ignored: [],
    notes: [],
    ...more,
  };
}

/** Each finding an incident of its own. */
export const reportWith = (...findings: Finding[]) => report(findings.map((one) => incident([one])));

const typeOf = (command = '<none>') =>
  command.includes('<')
    ? 'manual'
    : / wait /.test(command)
      ? 'wait'
      : / (get|describe|logs) /.test(command)
        ? 'read'
        : 'patch';

export const step = (risk: Remediation['risk'], command?: string, description = 'Do it.'): Remediation => ({
  description,
  ...(command && { command }),
  risk,
  effect: effectOf({ type: typeOf(command) }),
  operation: { type: typeOf(command), targets: [] },
});

export const many = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, at) => make(at));

/** Has every part that a report can have, with the text wherever a cluster or a user can put it. */
export function reportSaying(text: string): Report {
  const remediation = [
    step('safe', commandLine(kubectl`get pod ${text}`), text),
    step('destructive', commandLine(kubectl`delete pod ${text}`), text),
  ];
  const saying = (id: string, name: string, causes: Finding[] = []) =>
    finding('release-loop', id, {
      resource: { apiVersion: 'v1', kind: text, namespace: text, name },
      tenant: text,
      application: text,
      summary: text,
      evidence: [text, text],
      columns: { State: text },
      remediation,
      causes,
    });
  const [first, second, alone] = [saying('a', text), saying('b', `${text}2`), saying('c', text)];
  const node = { label: text, state: text, verdict: 'warning', rootCause: true, children: [] } as const;
  const lone = incident([alone]);
  const group = incident([first, second, saying('d', text, [first])], {
    explanation: text,
    contributesTo: [lone.incident.id],
  });
  return report([group, lone], {
    cluster: { name: text, cozystackVersion: text },
    sections: [
      { type: 'fields', title: text, fields: [[text, text]] },
      { type: 'table', title: text, headings: [text, 'State'], rows: [[text, text]] },
      { type: 'tree', title: text, root: { ...node, children: [node] } },
      { type: 'lines', title: text, lines: [text] },
    ],
    notChecked: [{ check: 'node-down', reason: text }],
    ignored: [{ ...saying('e', text), reason: text }],
    notes: [text],
  });
}

const SYNTAX = [
  ...'<>&"\'`\\|*_~[]()#@$!:;-+={}% \t\n\r\0\u001b\u2028\u202e\ud800\uffff',
  ...['</script>', '</style>', '</title>', '<img src=x>', '<!--', '-->', ']]>', '&amp;', '" title="', '```', '$(echo)'],
  ...['@octocat', '#12', 'GH-12', ':smile:', '[a](b)', 'https://example.com', 'www.example.com', 'a@example.com'],
  ...['1.', '---', '===', '[ ] ', '    ', '[^1]', '\necho escaped\n', 'shellcheck ', 'word', 'é', '😀'],
];

/** Text made of what means something in HTML, XML, Markdown, metrics or a shell. It is never blank. */
export const hostileText = fc
  .tuple(fc.array(fc.constantFrom(...SYNTAX), { maxLength: 6 }), fc.array(fc.constantFrom(...SYNTAX), { maxLength: 4 }))
  .map(([before, after]) => `${before.join('')}x${after.join('')}`);

export const SEEDED = { seed: 7, numRuns: 200 };
