import fc from 'fast-check';
import { expect, it } from 'vitest';
import { PLAIN } from '../../../src/output/options.js';
import { Page, widthOf } from '../../../src/output/text/page.js';

it('wraps any text within the width, and loses none of it', () => {
  const word = fc.string({ unit: fc.constantFrom(...'ab/.→é語'), minLength: 1, maxLength: 70 });
  const ascii = fc.string({ unit: fc.constantFrom(...'ab/.'), minLength: 1, maxLength: 70, size: 'max' });
  const wraps = (words) => {
    const page = new Page({ ...PLAIN, width: 40 });
    page.paragraph('  - ', words.join(' '), { hang: 2 });
    const lines = page.toString().split('\n');
    expect(lines.filter((line) => widthOf(line) > 40)).toEqual([]);
    expect(lines.join('').replaceAll(' ', '')).toBe(`-${words.join('')}`);
  };
  fc.assert(fc.property(fc.oneof(fc.array(word), fc.array(ascii)), wraps), { seed: 3, numRuns: 300 });
});
