import type { Setting } from '../../diagnosis/remediation.js';
import type { Incident, Report } from '../../diagnosis/report.js';
import type { Change, OpenIncident, State } from '../state.js';

/** What a run has to tell. */
export interface News {
  readonly cluster: string;
  readonly now: string;
  readonly state: State;
  /** What this run added to it. */
  readonly changes: readonly Change[];
  /** False when the next run will know nothing of this one. */
  readonly isSaved: boolean;
  /** What a command needs to see the cluster as this run did. */
  readonly setting?: Setting;
  /** Absent when the cluster could not be read. */
  readonly report?: Report;
  /** Why the state is not the previous run's, if it is not. */
  readonly notice?: string;
}

/** A destination that keeps a record in the state. The state is saved between the two steps, and again after. */
export interface Destination {
  readonly name: string;
  /** Notes what is about to be sent, so that a later run can make up for this one. */
  prepare(news: News): State;
  deliver(news: News, stop: AbortSignal): Promise<Receipt>;
}

export interface Receipt {
  /** A few words for the log. */
  readonly outcome: string;
  /** Strikes what was delivered from a state, which another run may have changed since. */
  readonly settle?: (state: State) => State;
}

/** Looks up the report's present account of an open incident. */
export function accountsIn(report: Report | undefined): (open: OpenIncident | undefined) => Incident | undefined {
  const byId = new Map(report?.incidents.map((incident) => [incident.id, incident]));
  return (open) => byId.get(Object.keys(open?.standsFor ?? {})[0] ?? '');
}
