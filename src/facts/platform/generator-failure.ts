import { conditionOf } from '../../resources/conditions.js';
import type { ArtifactGenerator } from '../../resources/kinds/flux-sources.js';
import type { Condition } from '../../resources/object.js';
import { lastSeen, warningsAbout } from '../../snapshot/events.js';
import { MINUTE } from '../../support/time.js';
import type { Run } from '../run.js';
import { FORCED } from './artifacts.js';

export const CANNOT_FETCH = 'SourceFetchFailed';
// source-watcher gives a download ten tries, which take three and a half minutes.
const DOWNLOAD = 5 * MINUTE;

/**
 * Why a generator fails, if it does. While it retries a download it looks like a stuck one, because
 * the error stays in Ready only for an instant. The event of its last attempt tells them apart.
 */
export function generatorFailure(generator: ArtifactGenerator, { snapshot, age }: Run): Condition | undefined {
  const ready = conditionOf(generator, 'Ready');
  if (!ready || ready.status === 'True') return undefined;
  if (ready.status === 'False' && ready.reason !== FORCED) return ready;
  const [event] = warningsAbout(snapshot, generator, CANNOT_FETCH);
  if (!event?.message?.startsWith('fetch sources failed') || age(lastSeen(event)) > DOWNLOAD) return undefined;
  return {
    type: 'Ready',
    status: 'False',
    reason: CANNOT_FETCH,
    // The artifact's long path, quoted twice, would push the cause out of the evidence.
    message: event.message.replace(/(https?:\/\/[^/\s]+)\/[^\s"]*/g, '$1'),
    lastTransitionTime: lastSeen(event),
  };
}
