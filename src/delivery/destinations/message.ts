import { shortId } from '../../diagnosis/one-incident.js';
import { bySeverity } from '../../diagnosis/report.js';
import type { Incident, Report } from '../../diagnosis/report.js';
import { groupBy, present } from '../../support/collections.js';
import { shortenMiddle } from '../../support/words.js';
import { hasEnded } from '../outbox.js';
import type { Change } from '../state.js';
import { doctorCommand } from './commands.js';
import { accountsIn } from './destination.js';
import type { News } from './destination.js';

/** A change, or a reminder that there has been none. */
export interface Notice extends Omit<Change, 'type'> {
  readonly type: Change['type'] | 'reminder';
}

const ORDER: Notice['type'][] = ['new', 'worse', 'reminder', 'resolved', 'passed'];
const LONGEST_REASON = 300;

type Details = Pick<Incident, 'explanation' | 'tenants' | 'remediation' | 'since' | 'settling' | 'fixCommand'>;

export interface ChangeInDetail extends Notice, Partial<Details> {
  /** As the terminal prints it. */
  readonly shortId: string;
  readonly findingCount?: number;
  /** Open incidents that turn out to be symptoms of this one. */
  readonly explains?: readonly string[];
  readonly showCommand?: string;
}

/** The webhook's JSON, described in docs/scheduled-report.md. */
export interface Message extends Partial<Pick<Report, 'generatedAt' | 'summary' | 'notChecked'>> {
  readonly schemaVersion: 1;
  readonly cluster: string;
  readonly openIncidents: number;
  /** Lists them. */
  readonly doctorCommand?: string;
  readonly changes: readonly ChangeInDetail[];
  /** How many changes did not fit, and wait for the next run. */
  readonly waiting?: number;
  readonly notice?: string;
}

const rankOf = (notice: Notice) => (hasEnded(notice) ? 2 : Number(notice.type === 'reminder'));
const mostUrgentFirst = (a: Notice, b: Notice) =>
  rankOf(a) - rankOf(b) || bySeverity(a, b) || ORDER.indexOf(a.type) - ORDER.indexOf(b.type);

export function messageOf({ cluster, state, report, notice, setting }: News, reminders: readonly Notice[]): Message {
  const accountOf = accountsIn(report);
  const open = new Map(state.incidents.map((incident) => [incident.id, incident]));
  const explained = groupBy(state.incidents, ({ partOf }) => partOf);
  const inDetail = (change: Notice): ChangeInDetail => {
    const named = { ...change, shortId: shortId(change.id) };
    const incident = hasEnded(change) ? undefined : accountOf(open.get(change.id));
    if (!incident) return named;
    const { title, explanation, since, settling, tenants, remediation, findings, fixCommand } = incident;
    const explains = (explained.get(change.id) ?? []).map(({ id }) => id);
    // The commands take the id that the report has now, which may not be the one that was announced.
    const commands = { showCommand: doctorCommand(setting, incident), fixCommand, remediation };
    const extent = { findingCount: findings.length, tenants, explains };
    return { ...named, title, explanation, since, settling, ...extent, ...commands };
  };
  return {
    schemaVersion: 1,
    cluster,
    generatedAt: report?.generatedAt,
    summary: report?.summary,
    openIncidents: state.incidents.length,
    doctorCommand: doctorCommand(setting),
    changes: [...(state.outbox ?? []), ...reminders].sort(mostUrgentFirst).map(inDetail),
    notChecked: report?.notChecked.map(({ check, reason }) => ({
      check,
      reason: shortenMiddle(reason, LONGEST_REASON),
    })),
    notice,
  };
}

export const CHANGE_WORDS: Record<Notice['type'], string> = {
  new: 'new',
  worse: 'worse',
  reminder: 'still open',
  resolved: 'resolved',
  passed: 'came and went',
};

/** `2 new, 1 resolved` */
export function tally(changes: readonly Notice[]): string {
  const byType = groupBy(changes, ({ type }) => type);
  return present(ORDER.map((type) => byType.has(type) && `${byType.get(type)?.length} ${CHANGE_WORDS[type]}`)).join(
    ', ',
  );
}
