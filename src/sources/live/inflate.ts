import { Writable } from 'node:stream';
import type { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';

const CHUNK = 128 * 1024;

/** Each write to zlib is a trip to another thread, and a reply comes in pieces of 2 KiB, so waiting ones go as one. */
export function inflate(zipped: Readable): Readable {
  const gunzip = createGunzip({ chunkSize: CHUNK });
  zipped.pipe(
    new Writable({
      highWaterMark: CHUNK,
      // The stream that is returned reports any error.
      writev: (pieces, done) => gunzip.write(Buffer.concat(pieces.map(({ chunk }) => chunk as Buffer)), () => done()),
      final: (done) => gunzip.end(() => done()),
    }),
  );
  return gunzip;
}
