import { setTimeout as sleep } from 'node:timers/promises';
import type { Report } from '../../../diagnosis/report.js';
import { DoctorError } from '../../../support/errors.js';
import type { Session } from '../session.js';

export type Look =
  { readonly report: Report; readonly failure?: never } | { readonly failure: DoctorError; readonly report?: never };

/** One more look. Undefined if the signal cut it short. */
export type Looker = (signal: AbortSignal) => Promise<Look | undefined>;

/** Node's timers fire at once when set for longer. */
export const LONGEST_TIMER = 2 ** 31 - 1;

export const pause = (milliseconds: number, signal: AbortSignal): Promise<void> =>
  sleep(Math.min(milliseconds, LONGEST_TIMER), undefined, { signal }).catch(() => undefined);

function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = () => resolve(undefined);
    signal.addEventListener('abort', giveUp);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}

/**
 * A cluster that cannot be read may be back soon, so that is a failed look and no more. A dump that cannot be read, or
 * a name that matches nothing, is a mistake on the command line and is thrown, unless an earlier look worked.
 */
export function lookerFor(session: Pick<Session, 'read' | 'diagnose'>, isLive: boolean): Looker {
  let hasWorked = false;
  return async (signal) => {
    let mayPass = hasWorked || isLive;
    try {
      const snapshot = await unlessAborted(session.read({ signal, quiet: true }), signal);
      if (!snapshot) return undefined;
      mayPass = hasWorked;
      const { report } = session.diagnose(snapshot);
      hasWorked = true;
      return { report };
    } catch (error) {
      if (signal.aborted) return undefined;
      if (mayPass && error instanceof DoctorError) return { failure: error };
      throw error;
    }
  };
}
