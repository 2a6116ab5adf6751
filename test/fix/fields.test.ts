import fc from 'fast-check';
import { expect, it } from 'vitest';
import { differences, merged, mergePatchFor, pathText, restored } from '../../src/fix/fields.js';

const key = fc.constantFrom('a', 'b', 'c/d.e', 'constructor');
const plain = (value) => JSON.parse(JSON.stringify(value));
const { map } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, fc.nat(2), fc.boolean(), fc.array(tie('value'), { maxLength: 2 }), tie('map')),
  map: fc.dictionary(key, tie('value'), { maxKeys: 3 }).map(plain),
}));
const SEEDED = { seed: 14, numRuns: 500 };

it('sends a patch that makes the object what the plan showed', () => {
  fc.assert(
    fc.property(map, map, (before, after) => {
      expect(merged(before, mergePatchFor(after, differences(before, after)))).toEqual(after);
    }),
    SEEDED,
  );
});

it('restores the object from the fields as a journal stores them', () => {
  fc.assert(
    fc.property(map, map, (before, after) => {
      expect(plain(differences(before, after)).reduce(restored, after)).toEqual(before);
    }),
    SEEDED,
  );
});

it('names only the leaves that change, also inside a list', () => {
  const before = { webhooks: [{ failurePolicy: 'Fail', caBundle: 'long' }] };
  const after = { webhooks: [{ failurePolicy: 'Ignore', caBundle: 'long' }], metadata: { labels: { 'a/b': 'c' } } };
  expect(differences(before, after).map(({ path }) => pathText(path))).toEqual([
    'webhooks[0].failurePolicy',
    'metadata.labels["a/b"]',
  ]);
});

it('keeps a map that it made once someone else has added to it', () => {
  const [field] = differences({}, { labels: { ours: 'x' } });
  expect(restored({ labels: { ours: 'x', theirs: 'y' } }, field)).toEqual({ labels: { theirs: 'y' } });
});
