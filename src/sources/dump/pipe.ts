import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { packingOf } from './bytes.js';
import type { Bytes } from './bytes.js';
import { MIB } from './limits.js';

const HELD_AS_IT_CAME = 16 * MIB;

/** What a pipe gives, any number of times. It takes no more than a reader asks for, so bad input is refused early. */
export class Recording implements AsyncIterable<Buffer> {
  readonly #source: AsyncIterator<Buffer>;
  readonly #chunks: { data: Buffer; isDeflated: boolean }[] = [];
  #size = 0;
  #isPacked: boolean | undefined;
  /** False at the pipe's end. It stays once the pipe has ended or failed. */
  #pending: Promise<boolean> | undefined;

  constructor(
    bytes: Bytes,
    private readonly onChunk: (size: number) => void,
  ) {
    this.#source = (async function* () {
      yield* bytes;
    })();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer> {
    for (let at = 0; at < this.#chunks.length || (await (this.#pending ??= this.#takeMore())); at++) {
      const chunk = this.#chunks[at];
      if (chunk) yield chunk.isDeflated ? inflateRawSync(chunk.data) : chunk.data;
    }
  }

  async #takeMore(): Promise<boolean> {
    const next = await this.#source.next();
    if (next.done) return false;
    const { value } = next;
    this.onChunk(value.length);
    this.#isPacked ??= ['gzip', 'zip'].includes(packingOf(value) ?? '');
    const isDeflated = (this.#size += value.length) > HELD_AS_IT_CAME && !this.#isPacked;
    // The copy lets go of zlib's larger buffer.
    this.#chunks.push({ data: isDeflated ? Buffer.from(deflateRawSync(value, { level: 1 })) : value, isDeflated });
    this.#pending = undefined;
    return true;
  }
}
