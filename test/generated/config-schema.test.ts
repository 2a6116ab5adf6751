import { expect, test } from 'vitest';
import { ALL_CHECKS } from '../../src/checks/index.js';
import { configSchema } from '../../src/config/schema.js';

test('the published schema matches the checks (npm run docs updates it)', async () => {
  await expect(`${JSON.stringify(configSchema(ALL_CHECKS), null, 2)}\n`).toMatchFileSnapshot(
    '../../docs/config.schema.json',
  );
});
