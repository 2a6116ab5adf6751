import http from 'node:http';
import https from 'node:https';
import { createServer } from 'node:net';
import type { AddressInfo, Server } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

export const listen = (server: Server) =>
  new Promise<number>((resolve) =>
    server.listen(0, '127.0.0.1', () => resolve((server.address() as AddressInfo).port)),
  );

export async function freePorts(howMany: number): Promise<number[]> {
  const servers = Array.from({ length: howMany }, () => createServer());
  const ports = await Promise.all(servers.map(listen));
  await Promise.all(servers.map((server) => new Promise((closed) => server.close(closed))));
  return ports;
}

export function send(url: string, options: https.RequestOptions = {}, body?: object) {
  return new Promise<{ status: number; text: string }>((resolve, reject) => {
    const request = (url.startsWith('https') ? https : http).request(url, options, (reply) => {
      const done = (chunks: Buffer[]) =>
        resolve({ status: reply.statusCode ?? 0, text: Buffer.concat(chunks).toString() });
      reply.toArray().then(done, reject);
    });
    request.on('error', reject).end(body && JSON.stringify(body));
  });
}

/** Polls until the answer is truthy. A throw counts as "not yet". */
export async function until<T>(what: string, ask: () => T | Promise<T>, limit = 120_000): Promise<NonNullable<T>> {
  const deadline = Date.now() + limit;
  for (let cause: unknown, pause = 10; ; pause = Math.min(250, pause * 2)) {
    try {
      const answer = await ask();
      if (answer) return answer;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`, { cause });
    await sleep(pause);
  }
}
