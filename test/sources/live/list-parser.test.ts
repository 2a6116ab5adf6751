import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ListParser } from '../../../src/sources/live/list-parser.js';

function parse(text: string, chunkSize: number, keepsWriters = false) {
  const items: unknown[] = [];
  const parser = new ListParser((item) => items.push(item), keepsWriters);
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += chunkSize) parser.write(bytes.subarray(at, at + chunkSize));
  return { next: parser.end(), items };
}

const tricky = fc.string({ unit: fc.constantFrom(...'"\\{}[],:é😀', '"managedFields":[') });
const item = fc.record({
  note: tricky,
  metadata: fc.record({ name: tricky, managedFields: fc.array(fc.jsonValue({ maxDepth: 2 })), z: fc.array(tricky) }),
  spec: fc.jsonValue({ maxDepth: 3 }),
});
const SEEDED = { seed: 7, numRuns: 150 };

describe('ListParser', () => {
  it('yields what JSON.parse would, however the reply is cut into chunks', () => {
    const property = fc.property(
      fc.array(item),
      fc.integer({ min: 1, max: 300 }),
      fc.boolean(),
      (items, size, keeps) => {
        const text = JSON.stringify({ kind: 'List', items, metadata: { continue: 'a"b' } });
        const expected = JSON.parse(text).items;
        if (!keeps) for (const { metadata } of expected) metadata.managedFields = [];
        expect(parse(text, size, keeps)).toEqual({ items: expected, next: 'a"b' });
      },
    );
    fc.assert(property, SEEDED);
  });

  it('never takes part of a reply for all of it', () => {
    const text = JSON.stringify({ items: [{ a: [1] }, { b: '}]}' }], metadata: {} });
    for (let length = 0; length < text.length; length++) expect(() => parse(text.slice(0, length), 5)).toThrow();
  });

  it('reads an indented list, and one whose items are null', () => {
    expect(parse(JSON.stringify({ items: [{ a: 1 }, { b: 2 }] }, null, 2), 3).items).toEqual([{ a: 1 }, { b: 2 }]);
    expect(parse('{"items":null}\n', 4)).toEqual({ items: [], next: undefined });
  });
});
