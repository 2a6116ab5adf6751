import { isRecord } from '../../support/collections.js';
import { formatDuration, formatTime, HOUR, parseTime } from '../../support/time.js';
import type { RawObject } from './text/objects.js';

// A kubelet that has nothing new to tell writes its status every five minutes.
const FAR = HOUR;

function beatOf({ kind, spec, status }: RawObject): unknown {
  if (kind === 'Lease') return isRecord(spec) && spec.renewTime;
  if (kind !== 'Node' || !isRecord(status) || !Array.isArray(status.conditions)) return undefined;
  const ready = status.conditions.filter(isRecord).find(({ type }) => type === 'Ready');
  // The last beat of a node that went silent tells when it died, not when the dump was taken.
  return ready?.status !== 'Unknown' && ready?.lastHeartbeatTime;
}

/** Nodes and leases are renewed all the time, so the newest of them dates a dump whose file was copied later. */
export class Heartbeats {
  #newest = 0;

  add(raw: RawObject): void {
    const beat = beatOf(raw);
    if (typeof beat === 'string') this.#newest = Math.max(this.#newest, parseTime(beat) ?? 0);
  }

  doubtAbout(time: number): string | undefined {
    if (this.#newest === 0 || time - this.#newest < FAR) return undefined;
    const lead = formatDuration(time - this.#newest);
    return `Ages are counted up to ${formatTime(time)}, which is ${lead} after the dump's newest heartbeat. If the dump was taken then, add --now ${formatTime(this.#newest)}.`;
  }
}
