import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CHECKS } from '../../src/checks/index.js';
import { ROOT } from '../support/cli.js';

it('says of every check whether it was observed or derived', () => {
  const evidence = readFileSync(join(ROOT, 'docs/evidence.md'), 'utf8');
  expect(CHECKS.map(({ id }) => id).filter((id) => !evidence.includes(`\`${id}\``))).toEqual([]);
});
