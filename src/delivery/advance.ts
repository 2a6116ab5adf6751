import type { Diagnosis } from '../diagnosis/diagnose.js';
import type { Observations, Report } from '../diagnosis/report.js';
import { DAY } from '../support/time.js';
import { enqueue } from './outbox.js';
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

/** The state after a diagnosis. Pure. */
export function advance(
  state: State,
  diagnosis: Diagnosis,
  options?: TrackOptions,
): { state: State; changes: Change[] } {
  const { incidents, changes } = track(state.incidents, diagnosis.report, options);
  return {
    changes,
    state: {
      ...state,
      cluster: diagnosis.report.cluster.name,
      incidents,
      observations: carryObservations(state.observations, diagnosis),
      outbox: state.outbox && enqueue(state.outbox, changes),
    },
  };
}
