import http from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import type { Readable } from 'node:stream';
import { checkServerIdentity } from 'node:tls';
import { MINUTE, parseTime, SECOND } from '../../support/time.js';
import type { Access } from './access.js';
import { ApiError, connectionError, statusError } from './api-error.js';
import type { Credential } from './credentials.js';
import { inflate } from './inflate.js';
import { textOf } from './kubeconfig-files.js';
import { Multiplexer } from './multiplexer.js';
import { proxyFor, withoutBrackets } from './proxy.js';
import { watchOver } from './shared-stream.js';
import { textSink } from './sink.js';
import type { Sink } from './sink.js';
import { Watchdog } from './watchdog.js';

export interface ApiRequest {
  readonly method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** From the API's root: `/api/v1/namespaces/a/pods/b/log`. */
  readonly path: string;
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  /** Sent as JSON. */
  readonly body?: object;
  readonly contentType?: string;
  readonly accept?: string;
  /** The ETag of an earlier reply. If nothing has changed, the server answers 304. */
  readonly unlessTagged?: string;
  /** A watch: once it is answered, it may be silent and last for any time. */
  readonly streams?: boolean;
}

const PROBE_AFTER = 2 * MINUTE;
const LONGEST_REFUSAL = 2 ** 20;

function urlOf({ path, query = {} }: ApiRequest): string {
  const pairs = Object.entries(query).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}=${encodeURIComponent(value)}`,
  );
  return pairs.length > 0 ? `${path}?${pairs.join('&')}` : path;
}

function retryAfterIn({ headers }: http.IncomingMessage): number | undefined {
  const value = headers['retry-after'] ?? '';
  if (/^\d+$/.test(value)) return Number(value) * SECOND;
  const until = parseTime(value);
  return until && Math.max(0, until - (parseTime(headers.date) ?? Date.now()));
}

function refusalSink(reply: http.IncomingMessage): Sink<never> {
  const text = textSink();
  let size = 0;
  return {
    // Through the proxy, any pod may be the one that answers.
    write(chunk) {
      if (size < LONGEST_REFUSAL) text.write(chunk);
      size += chunk.length;
    },
    end() {
      throw statusError(reply.statusCode ?? 0, text.end(), retryAfterIn(reply));
    },
  };
}

async function agentFor(server: URL, proxy: URL | undefined): Promise<http.Agent> {
  const options = { keepAlive: true };
  if (!proxy) return new (server.protocol === 'https:' ? https : http).Agent(options);
  if (proxy.protocol.startsWith('http')) return new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, options);
  // Like kubectl, let the proxy resolve the name.
  return new (await import('socks-proxy-agent')).SocksProxyAgent(proxy.href.replace('socks5:', 'socks5h:'), options);
}

/** Sends one request once, over kept-alive connections. */
export class Transport {
  /** The Date of the latest reply, in epoch milliseconds. */
  serverTime?: number;
  #multiplexer?: Multiplexer;

  private constructor(
    private readonly access: Access,
    private readonly agent: http.Agent,
    readonly proxy: URL | undefined,
    private readonly timeout: number | undefined,
  ) {}

  /** `timeout` bounds a whole request, and 0 lifts the bound, as in kubectl. By default it is a stall that is bounded. */
  static async open(access: Access, timeout?: number): Promise<Transport> {
    const proxy = proxyFor(access);
    return new Transport(access, await agentFor(access.server, proxy), proxy, timeout);
  }

  exchange<T>(request: ApiRequest, credential: Credential, sink: Sink<T>, signal?: AbortSignal): Promise<T> {
    signal?.throwIfAborted();
    const client = this.access.server.protocol === 'https:' ? https : http;
    const outgoing = client.request(this.#optionsFor(request, credential));
    const watchdog = new Watchdog(this.timeout, (error) => fail(error));
    const abort = () => fail(signal?.reason);
    let fail: (error: unknown) => void;

    return new Promise<T>((resolve, reject) => {
      let body: Readable | undefined;
      fail = (error) => {
        reject(error instanceof Error ? error : new Error(String(error)));
        outgoing.destroy();
        body?.destroy();
      };
      const broke = (error: unknown) => fail(connectionError(error));
      const guarded = (step: () => void) => {
        try {
          step();
        } catch (error) {
          fail(error);
        }
      };
      signal?.addEventListener('abort', abort);
      outgoing.on('error', broke);
      outgoing.on('finish', () => watchdog.sent());
      outgoing.on('proxyConnect', ({ statusCode: status }: { statusCode: number }) => {
        if (status !== 200) fail(new ApiError('proxy', `the proxy answered ${status}`, { status }));
      });
      outgoing.on('response', (reply) => {
        this.serverTime = parseTime(reply.headers.date) ?? this.serverTime;
        const receiver = (reply.statusCode ?? 0) < 300 ? sink : refusalSink(reply);
        watchdog.answered();
        receiver.open?.(reply.headers);
        if (request.streams && receiver === sink) {
          watchdog.stop();
          // Only the system can tell a quiet stream from one whose peer has vanished.
          reply.socket.setKeepAlive(true, PROBE_AFTER);
        }
        reply.on('error', broke);
        const isZipped = reply.headers['content-encoding'] === 'gzip';
        body = isZipped ? inflate(reply).on('error', broke) : reply;
        body.on('data', (chunk: Buffer) => {
          watchdog.received(chunk.length);
          guarded(() => receiver.write(chunk));
        });
        body.on('end', () => guarded(() => resolve(receiver.end())));
      });
      outgoing.end(request.body && JSON.stringify(request.body));
    }).finally(() => {
      watchdog.stop();
      signal?.removeEventListener('abort', abort);
    });
  }

  /** As kubectl does, it shares connections where it can, unless DISABLE_HTTP2 is set. */
  watch(request: ApiRequest, credential: Credential, sink: Sink<void>, signal: AbortSignal): Promise<void> {
    const { server } = this.access;
    const alone = () => this.exchange({ ...request, streams: true }, credential, sink, signal);
    if (this.proxy || server.protocol !== 'https:' || process.env.DISABLE_HTTP2) return alone();
    const options = this.#optionsFor(request, credential);
    return (this.#multiplexer ??= new Multiplexer(server.origin)).borrow(credential, options, (session) =>
      session ? watchOver(session, options, sink, signal) : alone(),
    );
  }

  #optionsFor(request: ApiRequest, { headers, ...proof }: Credential): https.RequestOptions {
    const { server, cluster } = this.access;
    const hostname = withoutBrackets(server.hostname);
    const certifiedName = textOf(cluster['tls-server-name']) ?? hostname;
    return {
      ...proof,
      // Like kubectl, trust the kubeconfig's authority even if it is an intermediate one.
      ...{ allowPartialTrustChain: true },
      agent: this.agent,
      protocol: server.protocol,
      hostname,
      port: server.port || undefined,
      servername: isIP(certifiedName) ? '' : certifiedName,
      checkServerIdentity: (_, certificate) => checkServerIdentity(certifiedName, certificate),
      method: request.method ?? 'GET',
      path: server.pathname.replace(/\/+$/, '') + urlOf(request),
      headers: {
        accept: request.accept ?? 'application/json, */*',
        'user-agent': 'cozy-doctor',
        ...(request.unlessTagged && { 'if-none-match': request.unlessTagged }),
        ...(cluster['disable-compression'] !== true && { 'accept-encoding': 'gzip' }),
        ...(request.body && {
          'content-type': request.contentType ?? 'application/json',
          // Node frames no body of a DELETE by itself, and the server would then miss its preconditions.
          'content-length': Buffer.byteLength(JSON.stringify(request.body)),
        }),
        ...headers,
      },
    };
  }
}
