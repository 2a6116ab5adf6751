import type { Change } from './state.js';

/** Past this many, the oldest news of incidents that are over is dropped, so that the state stays small. */
const MOST_ENDED = 1000;

export const hasEnded = ({ type }: { type: string }): boolean => type === 'resolved' || type === 'passed';

/** Adds changes to those not yet sent, leaving one entry an incident. */
export function enqueue(outbox: readonly Change[], changes: readonly Change[]): Change[] {
  const byId = new Map(outbox.map((change) => [change.id, change]));
  for (const change of changes) {
    const isUnheardOf = byId.get(change.id)?.type === 'new';
    byId.set(change.id, isUnheardOf ? { ...change, type: hasEnded(change) ? 'passed' : 'new' } : change);
  }
  const all = [...byId.values()];
  const dropped = new Set(all.filter(hasEnded).slice(0, -MOST_ENDED));
  return all.filter((change) => !dropped.has(change));
}
