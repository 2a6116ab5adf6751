import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE, SECOND } from '../../support/time.js';
import { ApiError, hasStatus } from './api-error.js';
import type { Credential, Credentials } from './credentials.js';
import { Pace } from './pace.js';
import { Slots } from './slots.js';
import { textSink } from './sink.js';
import type { Sink } from './sink.js';
import type { ApiRequest, Transport } from './transport.js';

export interface ClientOptions {
  /** The most requests in flight. Without it they rise with the round trip. */
  readonly concurrency?: number;
  /** The pause before the first retry, in milliseconds. It doubles each time. */
  readonly firstPause?: number;
  readonly signal?: AbortSignal;
}

const RETRIES = { passing: 5, throttled: 9, neverReached: 2, silent: 1 };
const LONGEST_TOTAL_PAUSE = 30 * SECOND;
/** A 429 that took this long came out of the server's queue, and cost as much as a silence. */
const QUEUED = 5 * SECOND;
/** A request that failed after this long is not worth another try. */
const HOPELESS = MINUTE;
const PASSING_STATUSES = new Set([408, 429, 500, 502, 503, 504]);

export function parseReply(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new ApiError('garbled', 'the reply is not JSON');
  }
}

function jsonSink(): Sink<unknown> {
  const text = textSink();
  return { ...text, end: () => parseReply(text.end()) };
}

/**
 * Authenticated requests for one piece of work: a few at a time, with passing faults retried. Once the server has
 * gone silent, queues every request in vain or refuses the credentials, the client fails every further request at once.
 * Failures are ApiErrors.
 */
export class ApiClient {
  readonly #slots: Slots;
  readonly #pace: Pace;
  #silences = 0;
  #silencesInARow = 0;
  #wasAnswered = false;
  #untried?: Credential;
  #gaveUp?: ApiError;

  constructor(
    private readonly transport: Transport,
    private readonly credentials: Credentials,
    private readonly options: ClientOptions = {},
  ) {
    const { concurrency, signal } = options;
    this.#pace = new Pace(concurrency);
    this.#slots = new Slots(this.#pace);
    if (signal) setMaxListeners(0, signal);
  }

  text(request: ApiRequest, { retry = true } = {}): Promise<string> {
    return this.stream(request, textSink, { retry });
  }

  json<T = unknown>(request: ApiRequest): Promise<T> {
    return this.stream(request, jsonSink) as Promise<T>;
  }

  /** Each attempt gets a new sink. */
  async stream<T>(request: ApiRequest, openSink: () => Sink<T>, { retry = true } = {}): Promise<T> {
    const { firstPause = 200, signal } = this.options;
    const failures: ApiError[] = [];
    let paused = 0;
    let began = 0;
    const attempt = () => {
      began = performance.now();
      return this.#authenticated(request, openSink);
    };
    for (;;) {
      try {
        // Most lists wait for discovery.
        return await this.#slots.run(attempt, { isUrgent: request.path === '/apis' });
      } catch (error) {
        if (!retry || !(error instanceof ApiError) || !this.#deservesRetry(error, failures)) throw error;
        const took = performance.now() - began;
        if (error.fault === 'silence' && took > HOPELESS) throw error;
        if (error.status === 429) paused += took;
        const backoff = firstPause * 2 ** Math.min(failures.length, 4) * (0.75 + Math.random() / 2);
        const pause = Math.max(error.retryAfter ?? backoff, firstPause);
        if ((paused += pause) > LONGEST_TOTAL_PAUSE) throw error;
        failures.push(error);
        // The slot is free meanwhile, so one bad kind does not hold up the others.
        await sleep(pause, undefined, { signal });
      }
    }
  }

  get #silencesTolerated(): number {
    return Math.max(3, 2 * this.#pace.peak);
  }

  #deservesRetry({ fault, status = 0, retryAfter }: ApiError, earlier: readonly ApiError[]): boolean {
    if (this.#gaveUp || fault === 'tls') return false;
    if (fault === 'silence') {
      const before = earlier.filter((failure) => failure.fault === 'silence').length;
      return before < RETRIES.silent && this.#silences <= this.#silencesTolerated;
    }
    if (status && !PASSING_STATUSES.has(status)) return false;
    if (!this.#wasAnswered) return earlier.length < RETRIES.neverReached;
    return earlier.length < (retryAfter === undefined ? RETRIES.passing : RETRIES.throttled);
  }

  async #authenticated<T>(request: ApiRequest, openSink: () => Sink<T>): Promise<T> {
    for (let renewals = 0; ; renewals++) {
      const credential = await this.credentials.get();
      this.options.signal?.throwIfAborted();
      if (this.#gaveUp) throw this.#gaveUp;
      const began = performance.now();
      try {
        const result = await this.transport.exchange(request, credential, openSink(), this.options.signal);
        this.#noteAnswer(began);
        if (credential === this.#untried) this.#untried = undefined;
        return result;
      } catch (error) {
        if (error instanceof ApiError) this.#noteFailure(error, began);
        if (!hasStatus(error, 401)) throw error;
        const isHopeless = credential === this.#untried || renewals > 1;
        const renewed = isHopeless ? undefined : await this.credentials.renew(credential);
        if (!renewed) throw (this.#gaveUp = error);
        this.#untried = renewed;
      }
    }
  }

  #noteAnswer(began: number): void {
    this.#pace.answered(began, performance.now());
    this.#wasAnswered = true;
    this.#silencesInARow = 0;
  }

  #noteFailure(error: ApiError, began: number): void {
    if (error.fault === 'silence') this.#noteSilence(error);
    else if (error.fault === 'status' && error.status === 429) this.#noteThrottling(error, began);
    else if (error.fault === 'status') this.#noteAnswer(began);
  }

  #noteThrottling(error: ApiError, began: number): void {
    const ended = performance.now();
    this.#wasAnswered = true;
    this.#pace.throttled(began, ended);
    if (ended - began > QUEUED) this.#noteSilence(error);
  }

  #noteSilence(error: ApiError): void {
    this.#silences++;
    // The requests in flight fall silent together, so this trips in the second round of them.
    if (++this.#silencesInARow > this.#silencesTolerated / 2 + 1) this.#gaveUp = error;
  }
}
