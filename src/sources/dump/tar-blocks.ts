import { isTarHeader } from './bytes.js';
import type { Bytes } from './bytes.js';
import { cutShort } from './errors.js';

const BLOCK = 512;
const ZEROS = Buffer.alloc(BLOCK);
const FOLDER = '5';

function declaredSize(header: Buffer): number {
  if (header.toString('latin1', 156, 157) === FOLDER) return 0;
  return Number.parseInt(header.toString('latin1', 124, 136), 8) || 0;
}

/**
 * Passes a tar on, and does two things that tar-stream does not. It requires the end mark, the only sign that no member
 * is missing. And it mends crust-gather's archives, which declare each member one byte too long but pad it by its true
 * size: where that is a multiple of 512, a block is missing and the next header would be taken for content.
 */
export async function* wholeTar(name: string, bytes: Bytes): AsyncGenerator<Buffer> {
  let held: Buffer = Buffer.alloc(0);
  /** Bytes of content before the next block that must be looked at. */
  let skip = 0;
  let mayLackBlock = false;
  let hasEnded = false;
  for await (const chunk of bytes) {
    const data = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
    let [from, at] = [0, skip];
    while (at + BLOCK <= data.length) {
      const block = data.subarray(at, at + BLOCK);
      if (!mayLackBlock) {
        const size = declaredSize(block);
        hasEnded = block.equals(ZEROS);
        mayLackBlock = size % BLOCK === 1;
        at += BLOCK + Math.ceil((mayLackBlock ? size - 1 : size) / BLOCK) * BLOCK;
        continue;
      }
      mayLackBlock = false;
      if (isTarHeader(block)) {
        yield Buffer.concat([data.subarray(from, at), ZEROS]);
        from = at;
      } else at += BLOCK;
    }
    skip = Math.max(0, at - data.length);
    held = data.subarray(at);
    if (at > from) yield data.subarray(from, at);
  }
  if (!hasEnded) throw cutShort(name);
}
