import fc from 'fast-check';
import { dump } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { toYaml } from '../../../src/bundle/yaml-writer.js';
import { DocumentReader } from '../../../src/sources/dump/text/documents.js';
import { ObjectFinder } from '../../../src/sources/dump/text/objects.js';
import { DoctorError } from '../../../src/support/errors.js';
import { jsonOf, listOf, yamlOf } from '../../support/dumps.js';

const SEEDED = { seed: 4, numRuns: 300 };
const PIECES = [
  '\n',
  '\r\n',
  ' ',
  '"',
  "'",
  '\\',
  '{',
  '}',
  '[',
  ']',
  ',',
  ': ',
  '- ',
  '#',
  '&a',
  '*a',
  '---',
  'items:',
  '"items":[',
  'apiVersion: v1',
  'Warning: x',
  'on',
  '1e3',
  'null',
  '<<',
  'é',
  '😀',
  '\u2028',
  '\u0085',
  '\ufeff',
  'a',
];
const tricky = fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }).map((pieces) => pieces.join(''));
const { data } = fc.letrec((tie) => ({
  data: fc.oneof(
    { maxDepth: 3 },
    tricky,
    fc.integer(),
    fc.constantFrom(true, false, null, 0.5, 1e21),
    fc.array(tie('data'), { maxLength: 3 }),
    fc.dictionary(fc.oneof(tricky, fc.constant('items')), tie('data'), { maxKeys: 3, noNullPrototype: true }),
  ),
}));
const objects = fc.array(
  data.map((spec) => ({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'a' }, spec })),
  { maxLength: 4 },
);

const WRITERS: ((items: object[]) => string)[] = [
  (items) => yamlOf(listOf(items)),
  (items) => dump(listOf(items), { noRefs: true }),
  (items) => items.map(yamlOf).join(''),
  (items) => items.map(toYaml).join('---\n'),
  (items) => toYaml(listOf(items)),
  (items) => jsonOf(listOf(items)),
  (items) => jsonOf(items),
  (items) => `${items.map((item) => JSON.stringify(item)).join('')}\n`,
];

function read(text: string, size = Infinity) {
  const found: unknown[] = [];
  const reader = new DocumentReader('test', new ObjectFinder({ object: (raw) => found.push(raw) }));
  for (let at = 0; at < text.length; at += size) reader.write(text.slice(at, at + size));
  reader.end();
  return found;
}

describe('splitting', () => {
  it('finds the same objects in any outputs, appended, amid stderr, in chunks of any size', () => {
    const output = fc.tuple(objects, fc.constantFrom(...WRITERS), fc.constantFrom('', 'Warning: [x\n', 'error: "\n'));
    const property = fc.property(
      fc.array(output, { maxLength: 3 }),
      fc.integer({ min: 1, max: 99 }),
      fc.boolean(),
      (outputs, size, crlf) => {
        const text = outputs.map(([items, write, stderr]) => stderr + write(items)).join('');
        expect(read(crlf ? text.replaceAll('\n', '\r\n') : text, size)).toEqual(outputs.flatMap(([items]) => items));
      },
    );
    fc.assert(property, SEEDED);
  });

  it('reads one line of any length', () => {
    const items = Array.from({ length: 3000 }, (_, at) => ({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: `\\"}${at}` },
    }));
    const long = { ...items[0], spec: 'x\\'.repeat(99_999) };
    for (const size of [4099, 70_001]) {
      expect(read(JSON.stringify(listOf([...items, long])), size)).toEqual([...items, long]);
      expect(read(toYaml(long), size)).toEqual([long]);
    }
  });

  it('never takes a list that is cut anywhere for a shorter one', () => {
    const property = fc.property(objects, fc.constantFrom(yamlOf, jsonOf), fc.nat(), (items, write, cut) => {
      const text = write(listOf(items));
      let found;
      try {
        found = read(text.slice(0, cut % text.length));
      } catch (error) {
        expect(error).toBeInstanceOf(DoctorError);
        return;
      }
      expect([[], items]).toContainEqual(found);
    });
    fc.assert(property, SEEDED);
  });

  it('answers any text with objects or a clear error', () => {
    const property = fc.property(fc.array(tricky), (parts) => {
      try {
        expect(read(parts.join('\n'))).toEqual([]);
      } catch (error) {
        expect(error).toBeInstanceOf(DoctorError);
      }
    });
    fc.assert(property, SEEDED);
  });
});
