import { present } from '../support/collections.js';
import type { Conventional } from './foreign-kinds.js';
import { broken, brokenBy, currentIf, HEALTHY, resting, UNKNOWN, workingOn } from './health.js';
import type { Health } from './health.js';

const READINESS = ['Ready', 'Available'];
const AT_REST = /paused|suspended|stopped|hibernat|disabled|completed|succeeded/i;
const AN_ERROR = /fail|error|invalid|denied|forbidden|refused|timeout|timed out|unable|cannot/i;

/** What the status of any kind says, if it follows the habits of most operators. */
export function byConventions(object: Conventional): Health {
  const alarm = currentIf(object, 'Stalled', 'True') ?? currentIf(object, 'Degraded', 'True');
  if (alarm) return brokenBy(alarm);
  const { phase = '', message } = object.status ?? {};
  if (AT_REST.test(phase)) return resting(phase);
  const [unmet] = present(READINESS.map((type) => currentIf(object, type, 'False')));
  if (/^(failed|error)$/i.test(phase))
    return broken(present([`phase ${phase}`, message ?? unmet?.message]).join(': '), unmet?.lastTransitionTime);
  if (!unmet) return READINESS.some((type) => currentIf(object, type, 'True')) ? HEALTHY : UNKNOWN;
  const { reason = '' } = unmet;
  if (AT_REST.test(reason) && !AN_ERROR.test(reason)) return resting(reason);
  return AN_ERROR.test(`${reason} ${unmet.message}`) ? brokenBy(unmet) : workingOn(unmet);
}
