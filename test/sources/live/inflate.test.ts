import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { inflate } from '../../../src/sources/live/inflate.js';

const PLAIN = Array.from({ length: 60_000 }, (_, n) => `pod-${n * 7919}`).join();
const ZIPPED = gzipSync(PLAIN);

function* piecesOf(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}
const inflated = (bytes, size) => text(inflate(Readable.from(piecesOf(bytes, size), { objectMode: false })));

describe('a zipped reply', () => {
  it.each([7, 2048, ZIPPED.length])('is whole when it comes in pieces of %i bytes', async (size) => {
    expect(await inflated(ZIPPED, size)).toBe(PLAIN);
  });

  it('fails when it is cut short', async () => {
    await expect(inflated(ZIPPED.subarray(0, -100), 2048)).rejects.toThrow('unexpected end');
  });

  it('fails when it is not zipped at all', async () => {
    await expect(inflated(Buffer.from(PLAIN), 2048)).rejects.toThrow('incorrect header');
  });
});
