import { once } from 'node:events';
import http2 from 'node:http2';
import type { RequestOptions } from 'node:https';
import tls from 'node:tls';
import { SECOND } from '../../support/time.js';

/** What kube-apiserver allows on one connection, unless it says less. */
const MOST_STREAMS = 100;
const PING_EVERY = 30 * SECOND;
const LONGEST_SILENCE = 15 * SECOND;
const WINDOW = 8 * 2 ** 20;

/** A connection whose peer has vanished looks like a quiet cluster, so it is asked for a sign of life. */
function keepPinging(session: http2.ClientHttp2Session, isIdle: () => boolean): void {
  const timer = setInterval(() => {
    if (session.destroyed) return clearInterval(timer);
    if (isIdle()) return session.destroy();
    const limit = setTimeout(() => session.destroy(), LONGEST_SILENCE).unref();
    session.ping(() => clearTimeout(limit));
  }, PING_EVERY).unref();
}

/** Undefined if the server, or what stands before it, does not speak HTTP/2. */
async function connect(origin: string, options: RequestOptions): Promise<http2.ClientHttp2Session | undefined> {
  const { hostname, port } = options;
  const place = { host: hostname ?? undefined, port: Number(port ?? 443), path: undefined };
  const socket = tls.connect({ ...options, ...place, ALPNProtocols: ['h2', 'http/1.1'] }).unref();
  const signal = AbortSignal.timeout(LONGEST_SILENCE);
  try {
    await once(socket, 'secureConnect', { signal });
    if (socket.alpnProtocol !== 'h2') return void socket.destroy();
    const session = http2.connect(origin, { createConnection: () => socket, settings: { initialWindowSize: WINDOW } });
    // Its streams report what goes wrong.
    session.on('error', () => undefined);
    await once(session, 'remoteSettings', { signal });
    session.setLocalWindowSize(WINDOW);
    return session;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

interface Lane {
  readonly credential: object;
  readonly opening: Promise<http2.ClientHttp2Session | undefined>;
  session?: http2.ClientHttp2Session;
  streams: number;
}

const isOpen = ({ session }: Lane) => !session?.closed && !session?.destroyed;
const hasRoom = ({ session, streams }: Lane) =>
  streams < Math.min(MOST_STREAMS, session?.remoteSettings.maxConcurrentStreams ?? MOST_STREAMS);

/** Carries many watches over a few HTTP/2 connections. Each would otherwise cost a connection and its handshake. */
export class Multiplexer {
  #lanes: Lane[] = [];
  #isDeclined = false;

  constructor(private readonly origin: string) {}

  /** Lends a connection for one stream, or none if HTTP/2 cannot be had. */
  async borrow<T>(
    credential: object,
    options: RequestOptions,
    use: (session: http2.ClientHttp2Session | undefined) => Promise<T>,
  ): Promise<T> {
    if (this.#isDeclined) return use(undefined);
    this.#lanes = this.#lanes.filter(isOpen);
    const lane =
      this.#lanes.find((one) => one.credential === credential && hasRoom(one)) ?? this.#add(credential, options);
    lane.streams++;
    try {
      return await use(await lane.opening);
    } finally {
      lane.streams--;
    }
  }

  #add(credential: object, options: RequestOptions): Lane {
    const opened = (session: http2.ClientHttp2Session | undefined) => {
      if (session) keepPinging(session, () => lane.streams === 0);
      else this.#isDeclined = true;
      return (lane.session = session);
    };
    // A plain request then meets the same fault, and can name it.
    const failed = () => void (this.#lanes = this.#lanes.filter((other) => other !== lane));
    const lane: Lane = { credential, streams: 0, opening: connect(this.origin, options).then(opened, failed) };
    this.#lanes.push(lane);
    return lane;
  }
}
