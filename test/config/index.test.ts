import { Ajv } from 'ajv';
import { dump } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import type { Check } from '../../src/checks/check.js';
import { readConfig } from '../../src/config/index.js';
import { configSchema } from '../../src/config/schema.js';
import { DoctorError } from '../../src/support/errors.js';
import { finding } from '../support/builders/report.js';
import { scratch, scratchFile } from '../support/cli.js';

const thresholds = { attempts: { default: 3, meaning: 'Attempts.' }, grace: { default: '5m', meaning: 'Grace.' } };
const CHECKS = [{ id: 'release-loop', thresholds }, { id: 'release-suspended' }, { id: 'node-down' }] as Check[];

const read = (content: string | Buffer) => readConfig(scratchFile('doctor.yaml', content), CHECKS);
const fitsSchema = new Ajv({ allowUnionTypes: true }).compile(configSchema(CHECKS));
const rule = (fields: object) => ({ ignore: [{ reason: 'Known.', ...fields }] });
const limit = (fields: object) => ({ thresholds: { 'release-loop': fields } });

async function refusalOf(reading: Promise<unknown>) {
  const error = await reading.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(DoctorError);
  return `${error.message} ${error.nextStep}`;
}

describe('a file as people save it', () => {
  const YAML = `thresholds:
  release-loop:
    attempts: 5 # more patient
    grace: 1h30m
ignore:
  - name: 007
    reason: Café move
    expires: 2026-09-30
`;
  const data = {
    ...limit({ attempts: 5, grace: '1h30m' }),
    ...rule({ name: '007', reason: 'Café move', expires: '2026-09-30' }),
  };

  it.each([
    ['plain', YAML],
    ['with a BOM and CRLF', `\ufeff${YAML.replaceAll('\n', '\r\n')}`],
    ['in UTF-16LE', Buffer.from(`\ufeff${YAML}`, 'utf16le')],
    ['in UTF-16BE', Buffer.from(`\ufeff${YAML}`, 'utf16le').swap16()],
    ['in UTF-16 without a BOM', Buffer.from(YAML, 'utf16le')],
    ['in Latin-1', Buffer.from(YAML, 'latin1')],
    ['between document markers', `---\n${YAML}---\n`],
    ['in a Markdown fence', `\`\`\`yaml\n${YAML}\`\`\`\n`],
    ['as JSON with a comment', JSON.stringify(data, null, 2).replace('{', '{\n  // Ours.')],
    ['indented with no-break spaces', YAML.replaceAll('  ', '\u00a0\u00a0')],
    ['with a merge key', YAML.replace('reason: Café move', '<<: { reason: Café move }')],
    ['as JSON with tabs', JSON.stringify({ $schema: 'config.schema.json', ...data }, null, '\t')],
    ['as JSON on one line', JSON.stringify(data)],
  ])('%s', async (_, content) => {
    const settings = await read(content);
    expect(settings).toMatchObject({
      ...limit({ attempts: 5, grace: '1h30m' }),
      ignore: [{ reason: 'Café move', expires: '2026-09-30' }],
    });
    expect(settings.ignore?.[0].matches(finding('node-down', '007'))).toBe(true);
  });

  it.each(['', '\ufeff', '# later\n', '{}', 'thresholds:\nignore:\n'])('sets nothing with %j', async (content) => {
    expect(await read(content)).toEqual({ thresholds: {}, severities: {}, ignore: [], rules: [] });
  });

  it.each([
    ['ignore:\n  - name: *-test\n', /line 2: .*Quote a pattern/],
    ['ignore: []\nignore: []\n', /line 2: the line repeats a field/],
    ['ignore:\n\t- name: a\n', /line 2: /],
    ['ignore: []\n---\nthresholds: {}\n', /holds 2 YAML documents/],
    ['ignore:\n  - { name: a, reason: b, expires: 2026-02-30 }\n', /ignore\[0\].expires is not a date: "2026-02-30"/],
    ['ignore:\n  - { name: "[a", reason: b }\n', /ignore\[0\].name is not a pattern/],
    ['ignore:\n  - { check: vm-*, reason: b }\n', /unknown check "vm-\*"/],
  ])('is refused with its fault: %j', async (content, said) => {
    expect(await refusalOf(read(content))).toMatch(said);
  });

  it('is refused if it is missing, a folder, or huge', async () => {
    expect(await refusalOf(readConfig(`${scratch()}/none.yaml`))).toContain('none.yaml: there is no such file');
    expect(await refusalOf(readConfig(scratch()))).toContain('it is a folder');
    expect(await refusalOf(read('#'.repeat(2 ** 20 + 1)))).toContain('larger than 1 MiB');
  });
});

describe('the reader and the schema', () => {
  it.each([
    [{ threshold: {} }, 'the file has an unknown key "threshold". Did you mean thresholds?'],
    [{ thresholds: { 'release-lop': {} } }, 'unknown check "release-lop". Did you mean release-loop?'],
    [{ thresholds: { 'node-down': { grace: '1m' } } }, 'thresholds.node-down has no thresholds'],
    [limit({ atempts: 1 }), 'unknown key "atempts". Did you mean attempts?'],
    [limit({ constructor: 1 }), 'It takes attempts and grace.'],
    [limit({ attempts: -1 }), 'attempts must be a number of 0 or more, not "-1". The default is 3.'],
    [limit({ attempts: '5m' }), 'attempts must be a number'],
    [limit({ grace: 300 }), 'grace must be a duration'],
    [limit({ grace: null }), 'grace is empty'],
    [['release-loop'], 'the file must be a map'],
    [{ ignore: { check: 'node-down' } }, 'ignore must be a list'],
    [{ ignore: ['node-down'] }, 'ignore[0] must be a map'],
    [{ ignore: [{ check: 'node-down' }] }, 'ignore[0] has no reason'],
    [rule({}), 'ignore[0] would ignore everything'],
    [rule({ check: 'node-down', name: null }), 'ignore[0].name is empty'],
    [rule({ check: [] }), 'ignore[0].check is empty'],
    [rule({ check: ['node-down', 'node-dwn'] }), 'check[1] names an unknown check "node-dwn". Did you mean node-down?'],
    [rule({ namespce: 'a' }), 'Did you mean namespace?'],
    [rule({ name: 'tenant-a/db' }), 'Give namespace and name separately.'],
    [rule({ name: '!db' }), 'List what to ignore'],
    [rule({ name: 'a', expires: '01/02/2026' }), 'expires is not a date'],
    [rule({ cluster: 'prod', symptoms: true }), 'ignore[0] would ignore everything'],
    [rule({ incident: 'node-down' }), "incident must be an incident's id"],
    [rule({ name: 'a', symptoms: 'yes' }), 'symptoms must be true or false, not "yes"'],
    [{ severities: { 'node-dwn': 'info' } }, 'severities names an unknown check "node-dwn". Did you mean node-down?'],
    [{ severities: { 'node-down': 'fatal' } }, 'must be critical, warning or info, not "fatal"'],
  ])('both refuse %j', async (config, said) => {
    expect(await refusalOf(read(dump(config)))).toContain(said);
    expect(fitsSchema(config)).toBe(false);
  });

  const FINDINGS = [
    finding('release-loop', 'tenant-a/db'),
    finding('release-suspended', 'tenant-ab/db.old'),
    finding('node-down', 'n1'),
  ];

  it.each([
    [{ check: 'release-loop' }, ['db']],
    [{ check: 'release-*' }, ['db', 'db.old']],
    [{ check: ['release-loop', 'node-down'] }, ['db', 'n1']],
    [{ namespace: 'tenant-a' }, ['db']],
    [{ namespace: '*' }, ['db', 'db.old']],
    [{ name: 'db*', namespace: 'tenant-a?' }, ['db.old']],
    [{ name: '{db,n1}', kind: 'node' }, ['n1']],
    [{ name: 'db', check: 'node-down' }, []],
  ])('both accept %j, which ignores %j', async (fields, names) => {
    const { ignore = [] } = await read(dump(rule(fields)));
    expect(FINDINGS.filter(ignore[0].matches).map(({ resource }) => resource.name)).toEqual(names);
    expect(fitsSchema(rule(fields))).toBe(true);
  });

  it('both accept a rule by incident, for one cluster and with its symptoms', async () => {
    const fields = { incident: '0012e4', cluster: 'prod', symptoms: true };
    const { ignore } = await read(dump(rule(fields)));
    expect(ignore).toMatchObject([fields]);
    expect(FINDINGS.every(ignore[0].matches)).toBe(true);
    expect(fitsSchema(rule(fields))).toBe(true);
  });

  it.each([
    ['2026-09-30 18:00', '2026-09-30T18:00:00Z'],
    ['2026-09-30T18:00:00+02:00', '2026-09-30T16:00:00Z'],
  ])('both accept the expiry %s, as %s', async (expires, instant) => {
    expect((await read(dump(rule({ name: 'a', expires })))).ignore?.[0].expires).toBe(instant);
    expect(fitsSchema(rule({ name: 'a', expires }))).toBe(true);
  });
});
