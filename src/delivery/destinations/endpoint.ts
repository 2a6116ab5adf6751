import { request as httpRequest } from 'node:http';
import type { IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { proxyFor } from '../../sources/live/proxy.js';
import { DoctorError } from '../../support/errors.js';
import { parseTime, SECOND } from '../../support/time.js';
import { count } from '../../support/words.js';

const PAUSES = [SECOND, 2 * SECOND];
const LONGEST_PAUSE = 10 * SECOND;
const ANSWER_WITHIN = 10 * SECOND;
/** After a stop, a request under way gets this long, so that what arrives is recorded as sent. */
const GRACE = 2 * SECOND;

export interface Payload {
  readonly method: 'POST' | 'PUT';
  /** Added to the URL's own path, unless that ends with it already. */
  readonly path?: string;
  readonly type: string;
  readonly body: string;
}

interface Answer {
  /** The receiver's clock, if it tells. */
  readonly serverTime?: number;
}

interface Failure {
  readonly reason: string;
  readonly isFinal?: boolean;
  readonly retryAfter?: number;
}

function outcomeOf({ statusCode: status = 0, headers }: IncomingMessage): Answer | Failure {
  if (status >= 200 && status < 300) return { serverTime: parseTime(headers.date) };
  if (status < 400) return { reason: `HTTP ${status}, a redirect, which is not followed`, isFinal: true };
  return {
    reason: `HTTP ${status}`,
    isFinal: status < 500 && status !== 408 && status !== 429,
    retryAfter: Number(headers['retry-after']) * SECOND || undefined,
  };
}

/**
 * An HTTP address that is a secret. Nothing that leaves this class holds any part of it:
 * errors quote neither the system's message, which names the host, nor the reply, which may echo the path.
 */
export class Endpoint {
  readonly #url: URL;

  /** `origin` names the flag or variable that the address came from. */
  constructor(address: string, origin: string) {
    const url = URL.canParse(address.trim()) ? new URL(address.trim()) : undefined;
    if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
      throw new DoctorError(
        `${origin} does not hold an http:// or https:// URL.`,
        'Its value is secret, so it is not shown.',
      );
    }
    this.#url = url;
  }

  get isSlack(): boolean {
    return /^hooks\.slack(-gov)?\.com$/.test(this.#url.hostname);
  }

  /** Tries three times at most, and throws the last reason. */
  async send(payload: Payload, stop: AbortSignal): Promise<Answer> {
    for (let attempt = 1; !stop.aborted; attempt++) {
      const outcome = await this.#attempt(payload, stop);
      if (!('reason' in outcome)) return outcome;
      const pause = PAUSES[attempt - 1];
      if (outcome.isFinal || pause === undefined) throw new Error(`${outcome.reason} (${count(attempt, 'attempt')})`);
      const wait = Math.min(LONGEST_PAUSE, Math.max(pause, outcome.retryAfter ?? 0));
      await sleep(wait, undefined, { signal: stop }).catch(() => undefined);
    }
    throw new Error('the run was stopped');
  }

  async #attempt(payload: Payload, stop: AbortSignal): Promise<Answer | Failure> {
    const patience = new AbortController();
    const giveUpIn = (delay: number) => setTimeout(() => patience.abort(), delay).unref();
    const hurry = () => giveUpIn(GRACE);
    giveUpIn(ANSWER_WITHIN);
    stop.addEventListener('abort', hurry);
    try {
      return outcomeOf(await this.#request(payload, patience.signal));
    } catch (error) {
      if (patience.signal.aborted) return { reason: `no answer within ${ANSWER_WITHIN / SECOND}s` };
      return { reason: `the connection failed with ${(error as NodeJS.ErrnoException).code ?? 'an unknown error'}` };
    } finally {
      stop.removeEventListener('abort', hurry);
    }
  }

  async #request({ method, path, type, body }: Payload, signal: AbortSignal): Promise<IncomingMessage> {
    const url = new URL(this.#url);
    const base = url.pathname.replace(/\/+$/, '');
    if (path) url.pathname = base.endsWith(path) ? base : base + path;
    const isSecure = url.protocol === 'https:';
    const proxy = isSecure && proxyFor({ cluster: {}, server: url, env: process.env });
    const agent = proxy ? new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, { signal }) : false;
    const headers = { 'content-type': type, 'content-length': Buffer.byteLength(body), 'user-agent': 'cozy-doctor' };
    return new Promise((resolve, reject) => {
      (isSecure ? httpsRequest : httpRequest)(url, { method, headers, agent, signal }, (response) => {
        resolve(response);
        response.destroy();
      })
        .on('error', reject)
        .end(body);
    });
  }
}
