import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { unreadable } from './errors.js';
import { LimitError, LIMITS } from './limits.js';
import type { Budget } from './limits.js';

export type Bytes = AsyncIterable<Buffer> | Iterable<Buffer>;

const CHUNK = 256 * 1024;
// Enough to hold the mark of a tar header.
const HEAD = 512;

export async function* named(name: string, open: () => Bytes | Promise<Bytes>): AsyncGenerator<Buffer> {
  try {
    yield* await open();
  } catch (error) {
    throw unreadable(name, error);
  }
}

export const fileBytes = (path: string): Bytes => named(path, () => createReadStream(path, { highWaterMark: CHUNK }));

export async function inMemory(bytes: Bytes, onChunk?: (size: number) => void): Promise<Buffer[]> {
  const chunks: Buffer[] = [];
  for await (const chunk of bytes) {
    onChunk?.(chunk.length);
    chunks.push(chunk);
  }
  return chunks;
}

/** The first bytes of a stream, and the whole stream again. */
export async function peek(source: Bytes): Promise<{ head: Buffer; bytes: Bytes }> {
  const rest = (async function* () {
    yield* source;
  })();
  let head = Buffer.alloc(0);
  while (head.length < HEAD) {
    const next = await rest.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* whole() {
    try {
      yield head;
      yield* rest;
    } finally {
      await rest.return();
    }
  }
  return { head, bytes: whole() };
}

export function packingOf(head: Buffer): 'gzip' | 'zip' | 'tar' | undefined {
  if (head[0] === 0x1f && head[1] === 0x8b) return 'gzip';
  if (['504b0304', '504b0506'].includes(head.toString('hex', 0, 4))) return 'zip';
  return ['ustar\0', 'ustar '].includes(head.toString('latin1', 257, 263)) && head.includes(0) ? 'tar' : undefined;
}

/** Without a budget, for a stream that was measured before. */
export function gunzipped(name: string, packed: Bytes, budget?: Budget): Bytes {
  return named(name, async function* () {
    const gunzip = createGunzip({ chunkSize: CHUNK });
    // A failure of either side surfaces in the loop below.
    pipeline(Readable.from(packed), gunzip, () => undefined);
    let size = 0;
    for await (const chunk of gunzip as AsyncIterable<Buffer>) {
      size += chunk.length;
      budget?.spend(name, chunk.length);
      if (size > LIMITS.smallStream && size > gunzip.bytesWritten * LIMITS.growth)
        throw new LimitError(name, `unpacks to more than ${LIMITS.growth} times its size`);
      yield chunk;
    }
  });
}
