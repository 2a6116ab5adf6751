import { isBlindness } from '../blindness.js';
import { changeOf } from '../state.js';
import type { OpenIncident } from '../state.js';
import { accountsIn } from './destination.js';
import type { News } from './destination.js';
import type { Notice } from './message.js';

/** For the critical incidents that this run still sees, and of which the webhook has long heard nothing. */
export function remindersIn({ state, report, now, isSaved }: News, remindAfter: number): Notice[] {
  // A reminder that cannot be recorded would be sent by every run.
  if (!isSaved || remindAfter === 0) return [];
  const accountOf = accountsIn(report);
  const waiting = new Set(state.outbox?.map(({ id }) => id));
  const lasting = state.incidents.filter((open) => {
    const incident = accountOf(open);
    return !waiting.has(open.id) && (isBlindness(open) || (incident?.severity === 'critical' && !incident.settling));
  });
  const silenceOf = ({ toldAt, firstSeen }: OpenIncident) => Date.parse(now) - Date.parse(toldAt ?? firstSeen);
  if (!lasting.some((open) => silenceOf(open) >= remindAfter)) return [];
  // Those that are half due go along, so that many incidents soon share one message.
  return lasting
    .filter((open) => silenceOf(open) >= remindAfter / 2)
    .map((open) => ({ ...changeOf('new', open, now), type: 'reminder' }));
}
