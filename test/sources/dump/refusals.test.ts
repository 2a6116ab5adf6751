import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { Budget, LIMITS, MIB } from '../../../src/sources/dump/limits.js';
import { DoctorError } from '../../../src/support/errors.js';
import { pod } from '../../support/builders/workloads.js';
import { cozy, scratchFile } from '../../support/cli.js';
import {
  folderOf,
  jsonOf,
  listOf,
  namesIn,
  readContent,
  readPaths,
  tarHeader,
  tarOf,
  tgzOf,
  yamlOf,
  zipOf,
} from '../../support/dumps.js';

const list = listOf([pod('a/one'), pod('a/two')]);
const [yaml, json] = [yamlOf(list), jsonOf(list)];
const half = (content: Buffer) => content.subarray(0, content.length / 2);
const POD = 'apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n';
const aliases = Array.from(
  { length: 12 },
  (_, level) => `l${level + 1}: &l${level + 1} [${`*l${level},`.repeat(9)}]\n`,
).join('');

const REFUSED: [what: string, content: () => string | Buffer | Promise<Buffer>, cause: string][] = [
  ['an empty file', () => '', 'it is empty'],
  ['blank lines', () => '\n  \n', 'it is empty'],
  [
    'a table',
    () => 'NAMESPACE   NAME   READY   STATUS\ntenant-a    web    False   Helm upgrade failed: x\n',
    'is a kubectl table',
  ],
  ['kubectl describe', () => 'Name:         web\nNamespace:    a\nSpec:\n  Kind: x\n', 'kubectl describe'],
  [
    'an error alone',
    () => 'error: You must be logged in to the server (Unauthorized)\n',
    'only kubectl\'s error "error: You must',
  ],
  ['an empty list', () => yamlOf(listOf([])), 'only an empty list'],
  ['other JSON', () => '{"name": "a package"}', 'holds no Kubernetes objects'],
  [
    'kinds that no check reads',
    () => yamlOf({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' } }),
    'only Secret',
  ],
  ['a binary file', () => Buffer.from([0x7f, 0x45, 0x4c, 0x46, 0, 0, 0, 0]), 'neither text nor'],
  ['xz', () => Buffer.from('fd377a585a000004', 'hex'), 'is packed with xz'],
  ['zstd', () => Buffer.from('28b52ffd0458', 'hex'), 'is packed with zstd'],
  [
    'a long text without objects',
    () => gzipSync(Buffer.alloc(17 * MIB, '\n')),
    'no Kubernetes objects in its first 16 MiB',
  ],
  ['YAML indented with a tab', () => `${POD}spec:\n\ta: b\n`, 'line 5: the line is indented with a tab'],
  ['JSON cut short', () => json.slice(0, -9), 'is cut short'],
  ['a YAML list cut between items', () => yaml.slice(0, yaml.lastIndexOf('- apiVersion')), 'is cut short'],
  ['a YAML object cut after a key', () => `${POD}status:`, 'is cut short'],
  ['a YAML object cut in a string', () => `${POD}status:\n  phase: "Run`, 'is cut short'],
  ['a read that cozyreport cut off', () => `${POD}# [cozyreport] TRUNCATED: this file ends here\n`, 'is cut short'],
  ['gzip cut short', () => half(gzipSync(yaml)), 'is cut short'],
  ['tar cut short', async () => half(await tarOf({ 'a.yaml': yaml })), 'is cut short'],
  ['tar.gz cut short', async () => half(await tgzOf({ 'a.yaml': yaml })), 'is cut short'],
  ['zip cut short', () => half(zipOf({ 'a.yaml': yaml })), 'is cut short'],
  ['broken YAML', () => `Warning: x\n${POD}spec: ]\nstatus: {}\n`, 'not valid YAML at line 5'],
  ['broken JSON', () => json.replace('"one",', '"one"'), 'not valid JSON in the value that starts at line 4'],
  [
    'an archive of other things',
    () => tgzOf({ 'a.txt': 'hello', 'b.txt': 'there' }),
    'holds no file with Kubernetes objects',
  ],
  ['deep JSON', () => '{"a":'.repeat(100_000), 'nests deeper than 200'],
  ['deep YAML', () => `${POD}spec: ${'['.repeat(100_000)}\n`, 'nests deeper than 200'],
  ['aliases that multiply', () => `${POD}l0: &l0 x\n${aliases}`, 'through YAML aliases'],
  ['an alias of itself', () => `${POD}status: &a {a: *a}\n`, 'nests deeper than 200'],
  [
    'gzip in gzip in gzip',
    () => Array.from({ length: 9 }).reduce<Buffer>((inner) => gzipSync(inner), Buffer.from(yaml)),
    'levels deep',
  ],
  [
    'gzip that grows a thousandfold',
    () => Buffer.concat([gzipSync(json), ...Array(200).fill(gzipSync(Buffer.alloc(MIB, ' ')))]),
    '500 times its size',
  ],
  ['a tar that announces 4 GiB', () => tarHeader('a.yaml', 2 * LIMITS.bytes), 'more than 2048 MiB'],
  ['a zip that announces 3 GiB', () => zipOf({ 'a.yaml': yaml }, 1.5 * LIMITS.bytes), 'more than 2048 MiB'],
  ['a zip that understates its size', () => zipOf({ 'a.yaml': yaml }, 10), 'is damaged'],
];

describe('input that cannot be used', () => {
  it.each(REFUSED)('%s is refused with its name and the cause', async (_, content, cause) => {
    const error = await readPaths([scratchFile('saved.out', await content())], { assumeComplete: true }).catch(
      (thrown) => thrown,
    );
    expect(error).toBeInstanceOf(DoctorError);
    expect(error.message).toContain('saved.out');
    expect(error.message).toContain(cause);
    expect(error.nextStep).toBeTruthy();
  });

  it.each([`${POD}password: *hunter2\n`, `${POD}password: !hunter2 x\n`, '{"password": hunter2}'])(
    'never quotes %j',
    async (content) => {
      const error = await readContent(content).catch((thrown) => thrown);
      expect(error.message).toMatch(/is not valid/);
      expect(error.message).not.toContain('hunter2');
    },
  );

  it('refuses a folder with one broken file, not just that file', async () => {
    await expect(readPaths([folderOf({ 'a.yaml': yaml, 'b.json': '{"items": [' })])).rejects.toThrow(
      'b.json: it is cut short',
    );
  });

  it('warns of a cut that only the missing line break shows', async () => {
    expect((await readContent(`${POD}status:\n  phase: Run`)).origin.notes?.[0]).toContain('may be cut short');
  });

  it('says how to unpack what it cannot', async () => {
    await expect(readContent(Buffer.from('fd377a585a000004', 'hex'))).rejects.toMatchObject({
      nextStep: 'Unpack it with xz -d, and pass the result to --from.',
    });
  });

  it('counts entries across archives', () => {
    const budget = new Budget();
    budget.countEntries('a', LIMITS.entries);
    expect(() => budget.countEntries('b')).toThrow('more than 500000 entries');
  });

  it('follows no link in an archive', async () => {
    const linkname = scratchFile('outside.yaml', yamlOf(pod('a/outside')));
    const links = [
      { name: 'soft.yaml', type: 'symlink', linkname } as const,
      { name: 'hard.yaml', type: 'link', linkname } as const,
    ];
    expect(namesIn(await readContent(await tarOf({ 'a.yaml': yaml }, links)))).toEqual(['Pod a/one', 'Pod a/two']);
  });

  it('exits 2 with one sentence for a path that does not exist', async () => {
    expect(await cozy(['doctor', '--from', 'no-such.yaml'])).toMatchObject({
      status: 2,
      stderr: 'Error: Cannot read no-such.yaml: there is no such file or folder.\nCheck the path.\n',
    });
  });
});
