import { REASON_SEPARATOR, resourceName, SEVERITIES } from '../diagnosis/report.js';
import type { Finding, Incident, Report } from '../diagnosis/report.js';
import { groupBy, present, unique } from '../support/collections.js';
import { formatDuration, parseTime } from '../support/time.js';
import { count, listOf } from '../support/words.js';

// What several formats say in the same words. All of it is plain text, which each format must escape.

/** `Cozystack 1.6.1 · 412 releases, 171 VMs · 27 checks`. A count of none is left out, as the kind may not have been read. */
export const extentText = ({ cluster, namespace, counts, checks }: Report, name?: string): string =>
  present([
    `Cozystack ${cluster.cozystackVersion ?? '(version unknown)'}`,
    name,
    namespace && `namespace ${namespace}`,
    present([counts.releases && count(counts.releases, 'release'), counts.vms && count(counts.vms, 'VM')]).join(', '),
    count(checks.length, 'check'),
  ]).join(' · ');

export const scopeOf = (report: Report): string => `${extentText(report)} · as of ${report.generatedAt}`;

/** For a report without a fault. It claims no more than was looked at. */
export function allClear({ incident, incidents, notChecked, namespacesRead }: Report): string {
  const within = notChecked.length > 0 && 'in what could be checked';
  if (incident && incidents.length === 0) return `No open incident ${within ? `${within} ` : ''}has the id ${incident}`;
  if (within) return `No faults ${within}`;
  return namespacesRead?.length ? `No faults found in ${listOf(namespacesRead, 3)}` : 'No faults found';
}

const ANSWERS = {
  yes: (node: string) => `Yes, node ${node} can reboot`,
  no: (node: string) => `No, node ${node} cannot reboot now`,
  'cannot tell': (node: string) => `Cannot tell whether node ${node} can reboot`,
};

export const answerOf = ({ canReboot }: Report): string | undefined =>
  canReboot && ANSWERS[canReboot.answer](canReboot.node);

/** `2 critical incidents and 1 notice`; never "no faults" alone when something could not be checked. */
export function verdictOf(report: Report): string {
  const { incidents, notChecked, ignored } = report;
  const early = incidents.filter((incident) => incident.early).length;
  const [critical = 0, warning = 0, info = 0] = SEVERITIES.map(
    (severity) => incidents.filter((incident) => incident.severity === severity).length,
  );
  return present([
    answerOf(report) ?? (critical + warning + early === 0 && allClear(report)),
    critical > 0 && count(critical, 'critical incident'),
    warning > 0 && count(warning, 'warning'),
    early > 0 && count(early, 'early fault'),
    info > early && count(info - early, 'notice'),
    notChecked.length > 0 && `${count(notChecked.length, 'check')} not completed`,
    ignored.length > 0 && `${count(ignored.length, 'finding')} ignored`,
  ]).join(' · ');
}

/** Names up to `limit` of each; with 0, only counts them. */
export function reachOf({ tenants, applications }: Incident, limit = 3): string | undefined {
  const part = (names: readonly string[], noun: string) =>
    names.length > 0 && `${count(names.length, noun)}${limit > 0 ? ` (${listOf(unique(names), limit)})` : ''}`;
  const names = applications.map((path) => path.slice(path.indexOf('/') + 1));
  const parts = present([part(tenants, 'tenant'), part(names, 'application')]);
  return parts.length > 0 ? `Affects ${parts.join(' and ')}.` : undefined;
}

/** A house rule is explained by its own runbook. */
export const explainHint = (check = ''): string | undefined =>
  check.startsWith('house-') ? undefined : `cozy doctor explain ${check}`;

/** In a word or two. */
export const whomOf = ({ tenants }: Incident): string =>
  tenants.length > 1 ? count(tenants.length, 'tenant') : (tenants[0] ?? 'platform');

/** How long it has lasted, where that is known. */
export function durationOf({ since }: Pick<Incident, 'since'>, now: string): string | undefined {
  const start = parseTime(since);
  return start === undefined ? undefined : formatDuration(Date.parse(now) - start);
}

/** `for 2d4h`, `the operator's move` */
export function bylineOf(incident: Incident, now: string): string[] {
  const { move, severity, early, settling } = incident;
  const duration = durationOf(incident, now);
  return present([
    duration && `for ${duration}`,
    early && 'too young for an alarm',
    settling ? 'its fix is applied and settling' : (severity !== 'info' || early) && `the ${move}'s move`,
  ]);
}

/** A quoted log line or a known cause: the facts that are shown even where the others are folded. */
export const isDeciding = (fact: string): boolean => /^(Log( of [^:]+)?|Known cause): /.test(fact);

/** Of findings that are told together, one has had its log read for all. */
export const sampleOf = (findings: readonly Finding[]): string[] =>
  findings.find(({ evidence }) => evidence.some(isDeciding))?.evidence.filter(isDeciding) ?? [];

/** One line for each check among the findings. */
export const foldByCheck = (findings: readonly Finding[]): string[] =>
  [...groupBy(findings, ({ check }) => check)].map(([check, all]) => {
    const names = all.map(({ resource }) => resourceName(resource));
    return `${check}: ${all.length === 1 ? all[0]?.summary : listOf(names, 3)}`;
  });

/** The checks that could not be completed, by reason, since one unreadable kind is the gap of many. Widest first. */
export function gapsOf({ notChecked }: Pick<Report, 'notChecked'>): { reason: string; checks: string[] }[] {
  const causes = notChecked.flatMap(({ check, reason }) =>
    reason.split(REASON_SEPARATOR).map((one) => ({ check, reason: one })),
  );
  return [...groupBy(causes, ({ reason }) => reason)]
    .map(([reason, gaps]) => ({ reason, checks: gaps.map(({ check }) => check) }))
    .sort((a, b) => b.checks.length - a.checks.length);
}

/** Findings side by side: each one's object, and the columns of its check or else its summary. */
export function tableOf(findings: readonly Finding[]): { headings: string[]; rows: string[][] } {
  const isAlike = unique(findings.map(({ columns = {} }) => Object.keys(columns).join())).length === 1;
  const repeatsName = (heading: string) => findings.every((one) => one.columns?.[heading] === one.resource.name);
  const headings = isAlike ? Object.keys(findings[0]?.columns ?? {}).filter((heading) => !repeatsName(heading)) : [];
  const cells = ({ columns, summary }: Finding) =>
    headings.length > 0 ? headings.map((heading) => columns?.[heading] ?? '') : [summary];
  return {
    headings: ['Object', ...(headings.length > 0 ? headings : ['Finding'])],
    rows: findings.map((finding) => [resourceName(finding.resource), ...cells(finding)]),
  };
}

export const SIGNS = { critical: '✖', warning: '▲', info: '•', ok: '✔', unknown: '?' } as const;
