import type { ChangeInDetail, Message } from './message.js';
import { SLACK_LIMIT } from './slack.js';

/** In bytes. Queues and gateways commonly refuse more than 256 KiB, and a refused message would block all after it. */
export const JSON_LIMIT = 250_000;
/** For `text`, in which JSON may spend six bytes on a character, and for `waiting`. */
const RESERVED = 6 * SLACK_LIMIT + 100;
/** Names leave room for the steps of the most urgent changes. */
const SHARE_FOR_NAMES = 0.75;

const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value)) + 1;

const withoutLists = (change: ChangeInDetail) => ({
  ...change,
  ...(change.remediation && { truncated: true, remediation: [], tenants: [], explains: [] }),
});

/** Names as many changes as fit, most urgent first, and spends the remaining room on their lists. */
export function fitted(message: Message): Message {
  if (bytesOf(message) <= JSON_LIMIT - RESERVED) return message;
  const whole = JSON_LIMIT - RESERVED - bytesOf({ ...message, changes: [] });
  let used = 0;
  const named: ChangeInDetail[] = [];
  for (const change of message.changes) {
    const size = bytesOf(withoutLists(change));
    if (named.length > 0 && used + size > whole * SHARE_FOR_NAMES) break;
    used += size;
    named.push(change);
  }
  const changes = named.map((change) => {
    const more = bytesOf(change) - bytesOf(withoutLists(change));
    if (used + more > whole) return withoutLists(change);
    used += more;
    return change;
  });
  const waiting = message.changes.length - changes.length;
  return { ...message, changes, ...(waiting > 0 && { waiting }) };
}
