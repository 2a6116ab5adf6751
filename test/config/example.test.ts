import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { CORE_SCHEMA, load } from 'js-yaml';
import { expect, it } from 'vitest';
import { ALL_CHECKS } from '../../src/checks/index.js';
import { readConfig } from '../../src/config/index.js';
import { configSchema } from '../../src/config/schema.js';
import { ROOT, scratchFile } from '../support/cli.js';

const fitsSchema = new Ajv({ allowUnionTypes: true }).compile(configSchema(ALL_CHECKS));
const textOf = (path: string) => readFileSync(join(ROOT, path), 'utf8');

it.each([
  ['examples/config.yaml', textOf('examples/config.yaml')],
  ...[...textOf('docs/configuration.md').matchAll(/```yaml\n([^]*?)```/g)].map(([, text]) => ['the docs', text]),
])('the configuration in %s is valid', async (_, text) => {
  const { ignore, rules } = await readConfig(scratchFile('doctor.yaml', text));
  expect([...ignore, ...rules]).not.toHaveLength(0);
  expect(fitsSchema(load(text, { schema: CORE_SCHEMA }))).toBe(true);
});

it('every default of every check can be written in the file', async () => {
  const defaultsOf = (declared) => Object.fromEntries(Object.keys(declared).map((key) => [key, declared[key].default]));
  const tunable = ALL_CHECKS.filter(({ thresholds = {} }) => Object.keys(thresholds).length > 0);
  const thresholds = Object.fromEntries(tunable.map((check) => [check.id, defaultsOf(check.thresholds)]));
  expect(await readConfig(scratchFile('doctor.json', JSON.stringify({ thresholds })))).toMatchObject({ thresholds });
  expect(fitsSchema({ thresholds })).toBe(true);
});
