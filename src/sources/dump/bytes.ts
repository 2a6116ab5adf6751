import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { unreadable } from './errors.js';
import { limitGrowth } from './limits.js';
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
  return isTarHeader(head) ? 'tar' : undefined;
}

const FOREIGN_PACKINGS = [
  { format: 'xz', mark: /^fd377a585a00/, command: 'xz -d' },
  { format: 'zstd', mark: /^28b52ffd/, command: 'zstd -d' },
  { format: 'bzip2', mark: /^425a683.314159/, command: 'bzip2 -d' },
  { format: 'lz4', mark: /^04224d18/, command: 'lz4 -d' },
  { format: '7-Zip', mark: /^377abcaf271c/, command: '7z x' },
  { format: 'RAR', mark: /^526172211a07/, command: 'unrar x' },
];

/** A packing that Node cannot undo. */
export function foreignPackingOf(head: Buffer): { format: string; advice: string } | undefined {
  const found = FOREIGN_PACKINGS.find(({ mark }) => mark.test(head.toString('hex', 0, 8)));
  return found && { format: found.format, advice: `Unpack it with ${found.command}, and pass the result to --from.` };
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
      limitGrowth(name, gunzip.bytesWritten, size);
      yield chunk;
    }
  });
}

export const isTarHeader = (block: Buffer): boolean =>
  ['ustar\0', 'ustar '].includes(block.toString('latin1', 257, 263)) && block.includes(0);
