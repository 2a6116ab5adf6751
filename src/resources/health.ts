import { latest, MINUTE, parseTime } from '../support/time.js';
import { conditionOf } from './conditions.js';
import type { Condition, KubeObject } from './object.js';

/** Nothing to report. `resting`: stopped on purpose. `unknown`: its status is absent, stale or not understood. */
export interface Calm {
  readonly state: 'healthy' | 'resting' | 'unknown';
  readonly message?: string;
}

/** `working` shows no error, and is a fault only when it lasts. `broken` shows one. */
export interface Trouble {
  readonly state: 'working' | 'broken';
  /** The operator's own words, where it has any. */
  readonly message: string;
  readonly since?: string;
  /** What the state means, to follow the object's name: `has no primary`. */
  readonly means?: string;
  /** Whether the service is out (critical) or only at risk, where that depends on the state. */
  readonly isOutage?: boolean;
  /** No retry will mend it, so it is reported without a grace. */
  readonly isFinal?: boolean;
  /** Nothing is wrong but that its operator has not acted. */
  readonly isOverlooked?: boolean;
  readonly facts?: readonly string[];
}

/** What an object's status says of it. */
export type Health = Calm | Trouble;

type Details = Omit<Trouble, 'state' | 'message' | 'since'>;

export const HEALTHY: Calm = { state: 'healthy' };
export const UNKNOWN: Calm = { state: 'unknown' };
export const resting = (message: string): Calm => ({ state: 'resting', message });

const trouble =
  (state: Trouble['state']) =>
  (message: string, since: string | undefined, details: Details = {}): Trouble => ({
    state,
    message,
    since,
    ...details,
  });
export const working = trouble('working');
export const broken = trouble('broken');

export const isTrouble = (health: Health): health is Trouble => health.state === 'working' || health.state === 'broken';

function wordsOf({ type, status, reason, message }: Condition): string {
  const state = `${type}=${status}${reason && reason !== type ? ` (${reason})` : ''}`;
  return message ? `${state}: ${message}` : state;
}

export const brokenBy = (condition: Condition, details?: Details): Trouble =>
  broken(wordsOf(condition), condition.lastTransitionTime, details);
export const workingOn = (condition: Condition, details?: Details): Trouble =>
  working(wordsOf(condition), condition.lastTransitionTime, details);

/** For a kind whose operator always writes a status, so that the lack of one means it has not acted. */
export const unanswered = ({ metadata }: KubeObject): Trouble =>
  working('its operator has written no status', metadata.creationTimestamp, {
    means: 'has not been taken up',
    isOverlooked: true,
  });

/** Whether a status or a condition speaks of an earlier spec. Zero and below stand for "none yet". */
export const isStale = ({ metadata }: KubeObject, { observedGeneration = 0 }: Pick<Condition, 'observedGeneration'>) =>
  observedGeneration > 0 && observedGeneration < (metadata.generation ?? 0);

/** The condition, if it has that status and speaks of the present spec. */
export function currentIf(object: KubeObject, type: string, status: 'True' | 'False'): Condition | undefined {
  const condition = conditionOf(object, type);
  return condition?.status === status && !isStale(object, condition) ? condition : undefined;
}

/** By one condition that is True in health. False is broken, or working if its reason matches `progress`. */
export function byCondition(object: KubeObject, type: string, progress?: RegExp): Health {
  if (currentIf(object, type, 'True')) return HEALTHY;
  const unmet = currentIf(object, type, 'False');
  if (!unmet) return UNKNOWN;
  return progress?.test(unmet.reason ?? '') ? workingOn(unmet) : brokenBy(unmet);
}

/** When a controller last changed the status, for one that dates nothing. The kind must keep its writers. */
export const statusWrittenAt = ({ metadata }: KubeObject): string | undefined =>
  latest((metadata.managedFields ?? []).map(({ fieldsV1, time }) => (fieldsV1?.['f:status'] ? time : undefined)));

/** An error that an object has shown since it was made is, at first, only a wait for what it needs. */
export function patientWhileNew({ metadata }: KubeObject, health: Health): Health {
  if (health.state !== 'broken') return health;
  const delay = (parseTime(health.since) ?? NaN) - (parseTime(metadata.creationTimestamp) ?? NaN);
  return delay < 2 * MINUTE ? { ...health, state: 'working' } : health;
}
