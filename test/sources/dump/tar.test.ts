import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Budget } from '../../../src/sources/dump/limits.js';
import { tarTree } from '../../../src/sources/dump/trees.js';
import { crustTarOf, tarOf } from '../../support/dumps.js';

const SEEDED = { seed: 16, numRuns: 150 };
const nearBlock = fc
  .tuple(fc.nat(3), fc.integer({ min: -2, max: 2 }))
  .map(([blocks, more]) => Math.max(0, blocks * 512 + more));
const filesOf = (filler) =>
  fc
    .array(fc.tuple(fc.oneof(nearBlock, fc.nat(2000)), fc.constantFrom(1, 150, 510), filler), {
      minLength: 1,
      maxLength: 4,
    })
    .map((members) =>
      Object.fromEntries(members.map(([size, length, fill], at) => [`${at}/${'n'.repeat(length)}`, fill.repeat(size)])),
    );
const anyFiles = filesOf(fc.constantFrom('x', '\0'));
const chunkSize = fc.integer({ min: 100, max: 3000 });

async function filesIn(archive, size) {
  const chunks = Array.from({ length: Math.ceil(archive.length / size) }, (_, at) =>
    archive.subarray(at * size, (at + 1) * size),
  );
  const tree = await tarTree('test.tar', chunks, () => chunks, new Budget());
  const files = {};
  for await (const { path, bytes } of tree.members(() => true)) files[path] = (await buffer(bytes)).toString();
  return files;
}

describe('a tar', () => {
  it('gives its members, of any size', async () => {
    const property = fc.asyncProperty(anyFiles, chunkSize, async (files, size) => {
      expect(await filesIn(await tarOf(files), size)).toEqual(files);
    });
    await fc.assert(property, SEEDED);
  });

  it('of crust-gather gives each member and the zero that it declared, of any size', async () => {
    const property = fc.asyncProperty(filesOf(fc.constant('x')), chunkSize, async (files, size) => {
      const declared = Object.entries(files).map(([path, content]) => [path, `${content}\0`]);
      expect(await filesIn(crustTarOf(files), size)).toEqual(Object.fromEntries(declared));
    });
    await fc.assert(property, SEEDED);
  });

  it('is refused when cut anywhere before its end mark, also between members', async () => {
    const property = fc.asyncProperty(
      anyFiles,
      fc.constantFrom(tarOf, crustTarOf),
      fc.nat(),
      fc.boolean(),
      async (files, pack, seed, atBlock) => {
        const archive = await pack(files);
        const end = seed % (archive.length - 1023);
        await expect(filesIn(archive.subarray(0, atBlock ? end - (end % 512) : end), 700)).rejects.toThrow(
          'is cut short',
        );
      },
    );
    await fc.assert(property, SEEDED);
  });
});
