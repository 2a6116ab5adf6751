import type { Finding, Incident, Observations, Severity } from '../diagnosis/report.js';

export const STATE_VERSION = 1;

/** What one scheduled run hands to the next. Described in docs/scheduled-report.md. */
export interface State {
  readonly version: typeof STATE_VERSION;
  /** The name that the last diagnosis carried, for a run that cannot read the cluster. */
  readonly cluster?: string;
  /** When the last run that could save it took place. */
  readonly ranAt?: string;
  readonly incidents: readonly OpenIncident[];
  readonly observations: Observations;
  /** What the webhook has yet to be told. Absent until a run has had a webhook. */
  readonly outbox?: readonly Change[];
  /** The alerts that Alertmanager may hold as firing. */
  readonly alerts?: readonly AlertIdentity[];
}

export const FRESH_STATE: State = { version: STATE_VERSION, incidents: [], observations: {} };

export interface Member extends Pick<Finding, 'id' | 'check' | 'resource'> {
  /** The incident is not over while this finding lasts, wherever a report files it. */
  readonly root: boolean;
  /** The `-n` of the run that saw it. */
  readonly scope?: string;
}

/** Whom it concerns. An older state does not say. */
export interface Routing {
  readonly move?: Incident['move'];
  /** Set when it affects one tenant and no other. */
  readonly tenant?: string;
}

/** A fault as the operator knows it. It can outlive the report's incident that it began as. */
export interface OpenIncident extends Routing {
  /** The id of the incident that it began as. */
  readonly id: string;
  /** As announced. It rises at once, and falls only when the lower severity has lasted. */
  readonly severity: Severity;
  readonly milderSince?: string;
  readonly title: string;
  readonly announcedAs: string;
  readonly firstSeen: string;
  readonly lastSeen: string;
  /** When the webhook last heard of it. */
  readonly toldAt?: string;
  /** The report's incidents that it stands for, each with the time since when. */
  readonly standsFor: Readonly<Record<string, string>>;
  /** The open incident that its findings have moved under. */
  readonly partOf?: string;
  readonly members: readonly Member[];
}

export interface Change extends Routing, Pick<OpenIncident, 'id' | 'severity' | 'title' | 'firstSeen'> {
  /** `passed`: it came and went before the webhook could be told. */
  readonly type: 'new' | 'worse' | 'resolved' | 'passed';
  readonly at: string;
  readonly check?: string;
}

/** The worst of its causes. */
export const leadOf = ({ members }: OpenIncident): Member | undefined => members.find(({ root }) => root) ?? members[0];

export function changeOf(type: Change['type'], incident: OpenIncident, at: string): Change {
  const { id, severity, announcedAs, firstSeen, move, tenant } = incident;
  return { type, id, severity, title: announcedAs, firstSeen, at, check: leadOf(incident)?.check, tenant, move };
}

export interface AlertIdentity {
  readonly labels: Readonly<Record<string, string>>;
  readonly startsAt: string;
  readonly summary: string;
}
