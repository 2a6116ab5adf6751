import type { Diagnosis } from '../diagnosis/diagnosis.js';
import type { Observations, Report } from '../diagnosis/report.js';
import type { Schedule } from '../resources/schedule.js';
import { DAY } from '../support/time.js';
import { goBlind, isBlindness, seeAgain } from './blindness.js';
import { enqueue, hasEnded } from './outbox.js';
import type { Change, State } from './state.js';
import { track } from './track.js';
import type { TrackOptions } from './track.js';

const OBSERVATIONS_LAST = 7 * DAY;

/** What a check observed before is kept until the check has had a full look again. */
function carryObservations(before: Observations, { report, observations }: Diagnosis): Observations {
  const incomplete = new Set(report.notChecked.map(({ check }) => check));
  const complete = new Set(report.namespace ? [] : report.checks.filter((check) => !incomplete.has(check)));
  const oldest = Date.parse(report.generatedAt) - OBSERVATIONS_LAST;
  const kept = Object.entries(before).filter(
    ([id, { at }]) => !complete.has(id.split(':')[0] ?? '') && Date.parse(at) >= oldest,
  );
  return { ...Object.fromEntries(kept), ...observations };
}

/** What is left of a state that was kept under another cluster's name: only what this report shows too. Nothing in it was resolved. */
export function adopt(state: State, { incidents }: Report): State {
  const shown = new Set(incidents.flatMap(({ findings }) => findings));
  return {
    ...state,
    observations: {},
    incidents: state.incidents.filter(({ members }) => members.some(({ id }) => shown.has(id))),
  };
}

export interface AdvanceOptions extends TrackOptions {
  /** When runs are due, which tells a gap from a pause. */
  readonly schedule?: Schedule;
}

/** A state, and what happened on the way to it. */
export interface Advance {
  readonly state: State;
  readonly changes: readonly Change[];
}

const told = (state: State, changes: readonly Change[]): Advance => ({
  changes,
  state: { ...state, outbox: state.outbox && enqueue(state.outbox, changes) },
});

/** The state after a diagnosis. Pure. */
export function advance(state: State, diagnosis: Diagnosis, options: AdvanceOptions = {}): Advance {
  const { cluster, generatedAt } = diagnosis.report;
  const faults = state.incidents.filter((incident) => !isBlindness(incident));
  const { incidents, changes } = track(faults, diagnosis.report, options);
  const observations = carryObservations(state.observations, diagnosis);
  return told({ ...state, cluster: cluster.name, ranAt: generatedAt, incidents, observations }, [
    ...seeAgain(state, generatedAt, options.schedule),
    ...changes,
  ]);
}

/** The state after a run that could not read the cluster. */
export function advanceBlind(state: State, reason: string, now: string): Advance {
  const { incidents, changes } = goBlind(state.incidents, reason, now);
  return told({ ...state, ranAt: now, incidents }, changes);
}

/**
 * What may be told of an advance that could not be saved. The stored state still holds what ended as open,
 * so after a "resolved" its return would be no news.
 */
export function withoutEndings(stored: State, { state, changes }: Advance): Advance {
  const open = new Set(state.incidents.map(({ id }) => id));
  const incidents = [...state.incidents, ...stored.incidents.filter(({ id }) => !open.has(id))];
  return told(
    { ...state, incidents, outbox: stored.outbox },
    changes.filter((change) => !hasEnded(change)),
  );
}
