import { createHash } from 'node:crypto';

export interface BundleFile {
  readonly path: string;
  /** In bytes. */
  readonly size: number;
  readonly sha256: string;
  /** The text, written anew at each call, so that no large file is ever held whole. */
  readonly pieces: () => Iterable<string>;
}

export function fileInPieces(path: string, pieces: () => Iterable<string>): BundleFile {
  const hash = createHash('sha256');
  let size = 0;
  for (const piece of pieces()) {
    hash.update(piece);
    size += Buffer.byteLength(piece);
  }
  return { path, size, sha256: hash.digest('hex'), pieces };
}

export const bundleFile = (path: string, text: string): BundleFile => fileInPieces(path, () => [text]);
