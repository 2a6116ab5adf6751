import http from 'node:http';
import https from 'node:https';
import { listen } from './http.js';
import type { ServerInfo } from './server.js';

export interface Exchange {
  readonly method: string;
  readonly url: URL;
  readonly request: http.IncomingMessage;
  readonly response: http.ServerResponse;
  /** 1 for the first request for this path. */
  readonly attempt: number;
  /** Asks the real server, by default the same question, and returns its whole reply. */
  fetch(url?: URL): Promise<{ status: number; headers: http.IncomingHttpHeaders; body: Buffer }>;
  /** Answers with the real server's reply. */
  pass(url?: URL): Promise<void>;
  /** Answers with a Status. */
  refuse(code: number, headers?: http.OutgoingHttpHeaders): void;
}

/** A plain HTTP server on loopback in front of the API server. `handle` decides what becomes of each request. */
export async function startFaultProxy(
  server: ServerInfo,
  handle: (exchange: Exchange) => unknown = (exchange) => exchange.pass(),
) {
  const agent = new https.Agent({ keepAlive: true, ca: server.ca });
  const seen = { requests: [] as Exchange[], mostInFlight: 0 };
  let inFlight = 0;
  const proxy = http.createServer((request, response) => {
    const url = new URL(request.url ?? '', server.url);
    const { method = '', headers } = request;
    const body = request.toArray().catch(() => []);
    const exchange: Exchange = {
      method,
      url,
      request,
      response,
      attempt: seen.requests.filter((other) => other.url.pathname === url.pathname).length + 1,
      fetch: (wanted = url) =>
        new Promise((resolve, reject) => {
          const options = { agent, method, headers: { ...headers, host: url.host } };
          const relay = (reply: http.IncomingMessage) => {
            const head = { status: reply.statusCode ?? 0, headers: reply.headers };
            reply.toArray().then((chunks) => resolve({ ...head, body: Buffer.concat(chunks) }), reject);
          };
          body.then(
            (chunks) => https.request(wanted, options, relay).on('error', reject).end(Buffer.concat(chunks)),
            reject,
          );
        }),
      async pass(wanted) {
        const reply = await exchange.fetch(wanted);
        response.writeHead(reply.status, reply.headers).end(reply.body);
      },
      refuse: (code, more) => void response.writeHead(code, more).end(JSON.stringify({ kind: 'Status', code })),
    };
    seen.requests.push(exchange);
    seen.mostInFlight = Math.max(seen.mostInFlight, ++inFlight);
    response.on('close', () => inFlight--);
    Promise.resolve(handle(exchange)).catch(() => response.destroy());
  });
  const url = `http://127.0.0.1:${await listen(proxy)}`;
  const stop = () => {
    proxy.close().closeAllConnections();
    agent.destroy();
  };
  return { url, seen, stop };
}
