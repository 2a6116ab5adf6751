import type { Schedule } from '../resources/schedule.js';
import { formatTime } from '../support/time.js';
import { printable, shortenMiddle } from '../support/words.js';
import { changeOf } from './state.js';
import type { Change, OpenIncident, State } from './state.js';

/** A doctor without sight is as quiet as a healthy cluster, so it tells of that as an incident with this id. */
export const BLIND = 'blind';
const LONGEST_TITLE = 300;

export const isBlindness = ({ id }: { id: string }): boolean => id === BLIND;

const blindness = (title: string, since: string): OpenIncident => ({
  id: BLIND,
  severity: 'critical',
  title,
  announcedAs: title,
  firstSeen: since,
  lastSeen: since,
  standsFor: {},
  members: [],
  move: 'operator',
});

/** The open incidents after a run that could not read the cluster. None of them can be known to be over. */
export function goBlind(open: readonly OpenIncident[], reason: string, now: string) {
  const title = shortenMiddle(printable(`cozy doctor cannot see the cluster. ${reason}`), LONGEST_TITLE);
  const known = open.find(isBlindness);
  const blind = known ? { ...known, title, lastSeen: now } : blindness(title, now);
  return {
    incidents: [...open.filter((incident) => incident !== known), blind],
    changes: known ? [] : [changeOf('new', blind, now)],
  };
}

/** A run begins a little after it is due, by a clock that is not quite the scheduler's. */
const LEEWAY = 30_000;

/** A run that cannot start, or cannot reach its ConfigMap, leaves no trace but a gap. */
function firstMissed({ ranAt }: State, now: string, schedule?: Schedule): string | undefined {
  const due = ranAt === undefined ? undefined : schedule?.(Date.parse(ranAt) + LEEWAY);
  const next = due && schedule?.(due);
  return due && next && next <= Date.parse(now) ? formatTime(due) : undefined;
}

/** What to tell when a run has read the cluster and those before it did not. */
export function seeAgain(state: State, now: string, schedule?: Schedule): Change[] {
  const known = state.incidents.find(isBlindness);
  const since = known?.firstSeen ?? firstMissed(state, now, schedule);
  if (!since) return [];
  const before = known ? `It could not since ${since}` : `No run has been recorded since ${state.ranAt}`;
  return [changeOf('resolved', blindness(`cozy doctor sees the cluster again. ${before}.`, since), now)];
}
