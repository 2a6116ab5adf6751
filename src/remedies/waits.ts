import { MINUTE } from '../support/time.js';
import { refsOf } from './changes.js';
import type { Targets } from './changes.js';
import type { Goal, Wait } from './operation.js';

const wait = (targets: Targets, goal: Goal, minutes: number): Wait => ({
  type: 'wait',
  targets: refsOf(targets),
  goal,
  timeout: minutes * MINUTE,
});

export const untilCondition = (targets: Targets, condition: string, minutes: number): Wait =>
  wait(targets, { is: 'condition', condition }, minutes);

export const untilField = (targets: Targets, path: string, value: string, minutes: number): Wait =>
  wait(targets, { is: 'field', path, value }, minutes);

export const untilRolledOut = (targets: Targets, minutes = 5): Wait => wait(targets, { is: 'rollout' }, minutes);

export const untilDeleted = (targets: Targets, minutes = 5): Wait => wait(targets, { is: 'deleted' }, minutes);

/** Has the doctor wait for the incident that this step belongs to. */
export const untilResolved = (minutes: number): Wait => wait([], { is: 'resolved' }, minutes);
