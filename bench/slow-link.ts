import { connect, createServer } from 'node:net';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { listen } from '../test/live/support/http.js';

/** A TCP relay on loopback that behaves like a VPN: all connections share its bandwidth, in each direction. */
export async function startSlowLink(port: number, roundTrip: number, bitsPerSecond: number) {
  const [up, down] = [{ freeAt: 0 }, { freeAt: 0 }];
  const carried = { bytes: 0, connections: 0 };
  const relay = (from: Socket, to: Socket, wire: { freeAt: number }, notBefore: number) => {
    let delivered = Promise.resolve();
    const carry = (bytes: number, deliver: () => void) => {
      carried.bytes += bytes;
      wire.freeAt = Math.max(wire.freeAt, performance.now()) + (bytes * 8000) / bitsPerSecond;
      const arrival = Math.max(wire.freeAt, notBefore) + roundTrip / 2;
      delivered = delivered.then(async () => {
        const wait = arrival - performance.now();
        if (wait > 0) await sleep(wait);
        deliver();
      });
    };
    from.on('data', (chunk) => carry(chunk.length, () => to.write(chunk)));
    from.on('close', () => carry(0, () => to.end())).on('error', () => to.destroy());
  };
  const server = createServer({ noDelay: true }, (client) => {
    carried.connections++;
    const upstream = connect({ host: '127.0.0.1', port, noDelay: true });
    // TCP's own handshake takes one round trip.
    relay(client, upstream, up, performance.now() + roundTrip);
    relay(upstream, client, down, 0);
  });
  return { url: `https://127.0.0.1:${await listen(server)}`, carried, stop: () => server.close() };
}
