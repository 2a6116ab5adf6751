import { setTimeout as sleep } from 'node:timers/promises';
import type { Report } from '../diagnosis/report.js';
import { ApiError } from '../sources/live/api-error.js';
import { DoctorError } from '../support/errors.js';
import { LONGEST_TIMER, SECOND } from '../support/time.js';
import type { Session } from './session.js';

export type Look =
  { readonly report: Report; readonly failure?: never } | { readonly failure: DoctorError; readonly report?: never };

export interface Looker {
  /** One more look. Undefined if the signal cut it short. */
  look(signal: AbortSignal): Promise<Look | undefined>;
  /** Pauses until something changes, or for that long: time alone ends a grace period. */
  rest(longest: number, signal: AbortSignal): Promise<void>;
  close(): void;
}

/** Changes come in bursts, and one look serves a whole burst. */
const GATHERING = 300;

export const USUAL_INTERVAL = 10 * SECOND;

export const pause = (milliseconds: number, signal: AbortSignal): Promise<void> =>
  sleep(Math.min(milliseconds, LONGEST_TIMER), undefined, { signal }).catch(() => undefined);

function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = () => resolve(undefined);
    signal.addEventListener('abort', giveUp);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}

/** The server is away or in trouble, as against refusing us. */
const isOutage = ({ fault, status = 500 }: ApiError) => fault !== 'tls' && status >= 408;

/**
 * Until a look has worked, whatever waiting cannot mend is thrown: a name that matches nothing, a missing dump, wrong
 * credentials. A server that is starting refuses everyone for a moment, so after an outage a refusal may pass too.
 */
export function lookerFor(
  session: Pick<Session, 'read' | 'diagnose' | 'follow'>,
  interval = USUAL_INTERVAL,
  settling = 3 * SECOND,
): Looker {
  const following = session.follow(interval);
  let took = 0;
  let last: Report | undefined;
  let hasFailed = false;
  const mayPass = ({ cause }: DoctorError) =>
    last !== undefined || (cause instanceof ApiError && (hasFailed || isOutage(cause)));
  const read = async (signal: AbortSignal) => {
    const snapshot = signal.aborted ? undefined : await unlessAborted(session.read({ signal }), signal);
    return snapshot && session.diagnose(snapshot).report;
  };
  const look: Looker['look'] = async (signal) => {
    const began = performance.now();
    try {
      let report = await read(signal);
      // A server that is starting also denies having custom resources, which would pass for health.
      if (report?.counts.releases === 0 && (hasFailed || last?.counts.releases)) {
        await pause(settling, signal);
        report = await read(signal);
      }
      if (!report) return undefined;
      last = report;
      hasFailed = false;
      return { report };
    } catch (error) {
      if (signal.aborted) return undefined;
      if (!(error instanceof DoctorError && mayPass(error))) throw error;
      hasFailed = true;
      return { failure: error };
    } finally {
      took = performance.now() - began;
    }
  };
  const rest: Looker['rest'] = async (longest, signal) => {
    if (!following || hasFailed) return pause(longest, signal);
    const woken = new AbortController();
    const wake = () => woken.abort();
    signal.addEventListener('abort', wake);
    if (signal.aborted) wake();
    // On a cluster that never stands still, at most half of the time goes to looking.
    const soonest = pause(took, woken.signal);
    const changed = following.change(woken.signal).then(() => Promise.all([soonest, pause(GATHERING, woken.signal)]));
    await Promise.race([changed, pause(longest, woken.signal)]);
    wake();
    signal.removeEventListener('abort', wake);
  };
  return { look, rest, close: () => following?.stop() };
}
