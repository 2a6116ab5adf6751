import type { Source } from '../../resources/kinds/flux-sources.js';
import type { Condition } from '../../resources/object.js';
import { lastSeen, warningsAbout } from '../../snapshot/events.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present, unique } from '../../support/collections.js';
import { formatTime, parseTime, SECOND } from '../../support/time.js';

// An attempt may run into the source's timeout, a minute by default, before the wait begins.
const ATTEMPT = 90 * SECOND;

/** The first of the latest run of retries. Each wait is at most twice the last, so a longer pause was a recovery. */
function startOfRetries(times: readonly number[]): number | undefined {
  let [start] = times;
  let wait = 0;
  for (const [index, time] of times.entries()) {
    const pause = time - (times[index - 1] ?? time);
    if (pause > 2 * wait + ATTEMPT) start = time;
    wait = pause;
  }
  return start;
}

/**
 * A condition's time moves whenever its message does, and an error that holds a port or a request id
 * differs at every retry. The source's age or its events then tell when the failure began.
 */
export function failingSince(snapshot: Snapshot, source: Source, failure: Condition): string | undefined {
  const { artifact, observedGeneration } = source.status ?? {};
  const { creationTimestamp } = source.metadata;
  const hasNeverSucceeded = !artifact && observedGeneration === -1;
  if (hasNeverSucceeded && creationTimestamp) return creationTimestamp;
  const changed = parseTime(failure.lastTransitionTime);
  if (changed === undefined || !failure.reason) return failure.lastTransitionTime;
  const fetched = parseTime(artifact?.lastUpdateTime) ?? 0;
  const events = warningsAbout(snapshot, source, failure.reason);
  const earlier = present(events.flatMap((event) => [event.firstTimestamp, lastSeen(event)].map((at) => parseTime(at))))
    .filter((time) => time > fetched && time < changed - SECOND)
    .sort((a, b) => a - b);
  return formatTime(startOfRetries(unique([...earlier, changed])) ?? changed);
}
