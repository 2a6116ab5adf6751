import { once } from 'node:events';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createGzip } from 'node:zlib';
import tar from 'tar-stream';
import type { BundleFile } from './file.js';

/** Each write to zlib is a trip to another thread, so many small files share one. */
const BATCH = 256 * 1024;

async function* batched(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let [held, size]: [Buffer[], number] = [[], 0];
  for await (const chunk of chunks) {
    held.push(chunk);
    if ((size += chunk.length) < BATCH) continue;
    yield Buffer.concat(held);
    [held, size] = [[], 0];
  }
  yield Buffer.concat(held);
}

/** A .tar.gz with all files in one folder. */
export async function pack(folder: string, files: readonly BundleFile[], time: number): Promise<Buffer> {
  const archive = tar.pack();
  const mtime = new Date(Math.max(0, time));
  const fill = async () => {
    for (const { path, size, pieces } of files) {
      const entry = archive.entry({ name: `${folder}/${path}`, mode: 0o600, mtime, size });
      for (const piece of pieces()) if (!entry.write(Buffer.from(piece))) await once(entry, 'drain');
      entry.end(Buffer.alloc(0));
      await once(entry, 'close');
    }
    archive.finalize();
  };
  const zipped = Readable.from(batched(archive as AsyncIterable<Buffer>), { highWaterMark: 1 }).pipe(createGzip());
  const [bytes] = await Promise.all([buffer(zipped), fill()]);
  return bytes;
}
