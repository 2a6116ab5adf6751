import { formatDuration, LONGEST_TIMER, MINUTE, SECOND } from '../../support/time.js';
import { ApiError } from './api-error.js';

const LONGEST_CONNECTING = 15 * SECOND;
/** Priority and fairness queues a request for 15 s before it answers 429. */
const LONGEST_STALL = 20 * SECOND;
/** The API server itself ends a request after a minute. */
const LONGEST_REQUEST = 2 * MINUTE;
/** In bytes, unzipped. A reply that brings less in that time would never end. */
const LEAST_PROGRESS = 32 * 1024;

/** Ends one request that has stopped getting anywhere. */
export class Watchdog {
  readonly #whole: NodeJS.Timeout;
  #stall?: NodeJS.Timeout;
  #wasSent = false;
  #bytesSinceProgress = 0;

  /** `timeout` bounds the whole request instead, and 0 lifts the bound, as in kubectl. */
  constructor(
    timeout: number | undefined,
    private readonly fail: (error: ApiError) => void,
  ) {
    this.#whole = this.#after(timeout ?? LONGEST_REQUEST, () => 'no full answer within');
    if (timeout === undefined) this.#stall = this.#after(LONGEST_CONNECTING, () => 'no connection within');
  }

  sent(): void {
    if (this.#wasSent) return;
    this.#wasSent = true;
    this.#progress();
  }

  answered(): void {
    this.#wasSent = true;
    this.#progress();
  }

  received(bytes: number): void {
    if ((this.#bytesSinceProgress += bytes) >= LEAST_PROGRESS) this.#progress();
  }

  stop(): void {
    clearTimeout(this.#whole);
    clearTimeout(this.#stall);
    this.#stall = undefined;
  }

  #progress(): void {
    if (!this.#stall) return;
    clearTimeout(this.#stall);
    this.#bytesSinceProgress = 0;
    this.#stall = this.#after(LONGEST_STALL, () =>
      this.#bytesSinceProgress > 0 ? 'only a trickle of an answer for' : 'no answer within',
    );
  }

  #after(limit: number, what: () => string): NodeJS.Timeout {
    const expire = () => {
      const duration = limit < SECOND ? `${limit}ms` : formatDuration(limit);
      this.fail(new ApiError('silence', `${what()} ${duration}`, { wasSent: this.#wasSent }));
    };
    return setTimeout(expire, Math.min(limit || LONGEST_TIMER, LONGEST_TIMER));
  }
}
