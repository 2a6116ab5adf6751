import { buffer } from 'node:stream/consumers';
import { createGzip } from 'node:zlib';
import tar from 'tar-stream';
import type { BundleFile } from './contents.js';

/** A .tar.gz with all files in one folder. */
export function pack(folder: string, files: readonly BundleFile[], time: number): Promise<Buffer> {
  const archive = tar.pack();
  const mtime = new Date(Math.max(0, time));
  for (const { path, content } of files) archive.entry({ name: `${folder}/${path}`, mode: 0o600, mtime }, content);
  archive.finalize();
  return buffer(archive.pipe(createGzip()));
}
