import { SECOND } from '../../support/time.js';
import type { Allowance } from '../source.js';
import { ApiError, hasStatus } from './api-error.js';
import type { ApiClient } from './client.js';
import { Slots } from './slots.js';
import type { Sink } from './sink.js';
import type { ApiRequest } from './transport.js';

/** A kubelet or a pod that does not answer must not hold up those that do. */
const LONGEST_REQUEST = 5 * SECOND;

/**
 * One try at a GET, which gives at most about `bytes`. A failure is returned, not thrown. Requests with the same
 * `right` need the same permission, so none is sent after one was forbidden.
 */
export type Get = (request: ApiRequest, bytes: number, right: string) => Promise<Buffer | ApiError>;

class Enough extends Error {}

/** The requests and the time that one run may spend on evidence. */
export class Ration {
  readonly #slots: Slots;
  readonly #refusals = new Map<string, ApiError>();
  #requests: number;
  #time: number;

  constructor(
    private readonly clientFor: (signal: AbortSignal) => ApiClient,
    { requests, time }: Allowance,
    concurrency: number,
    private readonly signal?: AbortSignal,
  ) {
    this.#slots = new Slots(concurrency);
    this.#requests = requests;
    this.#time = time;
  }

  /** Lets `work` use a share of what is left. Requests are served in the order in which it makes them. */
  async spend<T>(share: number, work: (get: Get) => Promise<T>): Promise<T> {
    const began = performance.now();
    const deadline = began + this.#time * share;
    const reserved = Math.round(this.#requests * (1 - share));
    const result = await work((request, bytes, right) =>
      this.#slots.run(async () => {
        this.signal?.throwIfAborted();
        const left = deadline - performance.now();
        const refusal = this.#refusals.get(right);
        if (refusal) return refusal;
        if (this.#requests <= reserved) return new ApiError('silence', 'the run has used up its requests');
        if (left <= 0) return new ApiError('silence', 'the run has used up its time');
        this.#requests--;
        const reply = await this.#fetch(request, bytes, Math.min(left, LONGEST_REQUEST));
        if (hasStatus(reply, 403)) this.#refusals.set(right, reply);
        return reply;
      }),
    );
    this.#time -= performance.now() - began;
    return result;
  }

  async #fetch(request: ApiRequest, bytes: number, patience: number): Promise<Buffer | ApiError> {
    const ending = new AbortController();
    const timer = setTimeout(() => ending.abort(new ApiError('silence', 'no answer in time')), patience);
    const abort = () => ending.abort(this.signal?.reason);
    this.signal?.addEventListener('abort', abort);
    const chunks: Buffer[] = [];
    let size = 0;
    const sink: Sink<void> = {
      write(chunk) {
        chunks.push(chunk);
        if ((size += chunk.length) > bytes) throw new Enough();
      },
      end: () => undefined,
    };
    try {
      await this.clientFor(ending.signal).stream(request, () => sink, { retry: false });
    } catch (error) {
      if (error instanceof ApiError) return error;
      if (!(error instanceof Enough)) throw error;
    } finally {
      clearTimeout(timer);
      this.signal?.removeEventListener('abort', abort);
    }
    return Buffer.concat(chunks);
  }
}
