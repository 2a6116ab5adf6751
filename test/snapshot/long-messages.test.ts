import fc from 'fast-check';
import { expect, it } from 'vitest';
import { shortenMessage, shortenMiddle } from '../../src/support/words.js';

const wrapped = (what: string, cause: string) => `failed to ${what}: ${'while trying something: '.repeat(40)}${cause}`;

it('keeps what was tried and why it failed', () => {
  expect(shortenMiddle(wrapped('pull image', '403 Forbidden'), 120)).toMatch(
    /^failed to pull image: .* … .*403 Forbidden$/,
  );
});

it.each(['\n', '; ', '\n\t* ', ', ', ' && '])('keeps the cause of each error joined by %j', (joint) => {
  const errors = [wrapped('pull', '403 Forbidden'), 'failed to mount: no disk', wrapped('start', 'no such host')];
  expect(shortenMessage(errors.join(joint), 400)).toMatch(
    /^failed to pull.*403 Forbidden; failed to mount: no disk; failed to start.*no such host$/,
  );
});

it('counts the errors that have no room', () => {
  const errors = Array.from({ length: 30 }, (_, n) => wrapped(`sync ${n}`, `cause ${n}`));
  expect(shortenMessage(errors.join('\n'), 400)).toMatch(/cause 0; .*cause 1; … 27 more; .*cause 29$/);
});

it('never exceeds the length, splits a character or changes a short message', () => {
  const texts = fc.array(fc.constantFrom('word ', '; ', '\n', '😀', 'x'.repeat(70)), { maxLength: 60, size: 'max' });
  fc.assert(
    fc.property(texts, fc.integer({ min: 10, max: 600 }), (parts, length) => {
      const text = parts.join('');
      const short = shortenMessage(text, length);
      expect(short.length).toBeLessThanOrEqual(length);
      expect(short).not.toMatch(/\p{Cs}/u);
      if (text.length <= length) expect(short).toBe(text);
    }),
    { seed: 133, numRuns: 500 },
  );
});
