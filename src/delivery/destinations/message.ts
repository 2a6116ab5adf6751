import { bySeverity } from '../../diagnosis/report.js';
import type { Incident, Report } from '../../diagnosis/report.js';
import { groupBy, present } from '../../support/collections.js';
import { hasEnded } from '../outbox.js';
import type { Change } from '../state.js';
import { accountsIn } from './destination.js';
import type { News } from './destination.js';

const ORDER: Change['type'][] = ['new', 'worse', 'resolved', 'passed'];

export interface ChangeInDetail extends Change, Partial<Pick<Incident, 'explanation' | 'tenants' | 'remediation'>> {
  readonly findingCount?: number;
  /** Open incidents that turn out to be symptoms of this one. */
  readonly explains?: readonly string[];
}

/** The webhook's JSON, described in docs/scheduled-report.md. */
export interface Message extends Partial<Pick<Report, 'generatedAt' | 'summary' | 'notChecked'>> {
  readonly schemaVersion: 1;
  readonly cluster: string;
  readonly openIncidents: number;
  readonly changes: readonly ChangeInDetail[];
  readonly notice?: string;
}

export function messageOf({ cluster, state, report, notice }: News): Message {
  const accountOf = accountsIn(report);
  const open = new Map(state.incidents.map((incident) => [incident.id, incident]));
  const explained = groupBy(state.incidents, ({ partOf }) => partOf);
  const inDetail = (change: Change): ChangeInDetail => {
    const incident = hasEnded(change) ? undefined : accountOf(open.get(change.id));
    if (!incident) return change;
    const { title, explanation, tenants, remediation, findings } = incident;
    const explains = (explained.get(change.id) ?? []).map(({ id }) => id);
    return { ...change, title, explanation, findingCount: findings.length, tenants, explains, remediation };
  };
  const mostUrgentFirst = (a: Change, b: Change) =>
    Number(hasEnded(a)) - Number(hasEnded(b)) || bySeverity(a, b) || ORDER.indexOf(a.type) - ORDER.indexOf(b.type);
  return {
    schemaVersion: 1,
    cluster,
    generatedAt: report?.generatedAt,
    summary: report?.summary,
    openIncidents: state.incidents.length,
    changes: (state.outbox ?? []).toSorted(mostUrgentFirst).map(inDetail),
    notChecked: report?.notChecked,
    notice,
  };
}

export const CHANGE_WORDS: Record<Change['type'], string> = {
  new: 'new',
  worse: 'worse',
  resolved: 'resolved',
  passed: 'came and went',
};

/** `2 new, 1 resolved` */
export function tally(changes: readonly Change[]): string {
  const byType = groupBy(changes, ({ type }) => type);
  return present(ORDER.map((type) => byType.has(type) && `${byType.get(type)?.length} ${CHANGE_WORDS[type]}`)).join(
    ', ',
  );
}
