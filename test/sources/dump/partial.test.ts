import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { HelmRelease } from '../../../src/resources/kinds/helm-release.js';
import { Deployment } from '../../../src/resources/kinds/workloads.js';
import { release } from '../../support/builders/releases.js';
import { cozy, scratchFile } from '../../support/cli.js';
import { outcomeOf } from '../../support/dump-text.js';
import { folderOf, jsonOf, listOf, readContent, readPaths, tarOf, untyped, yamlOf } from '../../support/dumps.js';

const small = (name) => ({
  apiVersion: 'helm.toolkit.fluxcd.io/v2',
  kind: 'HelmRelease',
  metadata: { annotations: { a: 'b' }, name, namespace: 'tenant-a' },
  status: { conditions: [{ message: 'It is: "so"', status: 'True', type: 'Ready' }] },
});
const three = ['one', 'two', 'three'].map(small);
const yaml = yamlOf(listOf([release('tenant-a/web')]));
const other = yamlOf(listOf([release('tenant-b/db')]));
const assumeComplete = true;

describe.each([
  ['YAML', yamlOf(listOf(three))],
  ['JSON', jsonOf(listOf(three))],
  ['compact JSON', JSON.stringify(listOf(three))],
  ['a JSON array', jsonOf(three)],
])('a list in %s', (_, text) => {
  async function passingAsClean(cut, before = '') {
    const { objects } = await outcomeOf(before + text);
    const passing: string[] = [];
    for (let at = 1; at < text.length; at++) {
      const outcome = await outcomeOf(before + cut(at));
      if (!outcome.refusal && !outcome.gap && JSON.stringify(outcome.objects) !== JSON.stringify(objects))
        passing.push(cut(at));
    }
    return passing;
  }

  it.each([
    ['alone', ''],
    ['after a whole one', yaml],
  ])('that lost its end at any byte never passes as clean, %s', async (_, before) => {
    expect(await passingAsClean((at) => text.slice(0, at), before)).toEqual([]);
  });

  it('that lost its beginning at any byte never passes as clean', async () => {
    expect(await passingAsClean((at) => text.slice(at))).toEqual([]);
  });

  it('that lost its beginning at any byte is not hidden by a whole one after it', async () => {
    const passing: string[] = [];
    for (let at = text.indexOf('one'); at < text.lastIndexOf('Ready'); at++) {
      const { refusal, gap } = await outcomeOf(`${text.slice(at)}\n${yaml}`);
      if (!refusal && !gap) passing.push(text.slice(at));
    }
    expect(passing.join('\n')).toBe('');
  });
});

describe('a failed read beside one that worked', () => {
  it.each([
    'error: You must be logged in to the server (Unauthorized)',
    'Error from server (Timeout): the server was unable to return a response in the time allotted',
    'Error from server: etcdserver: request timed out',
    'Error from server (Expired): The provided continue parameter is too old',
    'Unable to connect to the server: dial tcp 192.0.2.1:6443: i/o timeout',
    'The connection to the server localhost:8080 was refused - did you specify the right host or port?',
    'error: the server doesn\'t have a resource type "helmreleases"',
    'kubectl : error: unexpected EOF',
    'bash: kubectl: command not found',
    'Killed',
    '{"kind":"Status","apiVersion":"v1","metadata":{},"status":"Failure","message":"Unauthorized","code":401}',
  ])('is a gap: %s', async (error) => {
    for (const text of [`${yaml}${error}\n`, `${error}\n${yaml}`])
      expect(await outcomeOf(text)).toMatchObject({
        names: ['HelmRelease tenant-a/web'],
        gap: expect.stringContaining('failed'),
      });
  });

  it('exits 3 and quotes the error', async () => {
    const path = scratchFile('hr.yaml', `${yaml}error: You must be logged in to the server (Unauthorized)\n`);
    const { status, stdout } = await cozy(['doctor', '--from', path, '--assume-complete', '--check', 'release-failed']);
    expect(status).toBe(3);
    expect(stdout.replace(/\s+/g, ' ')).toContain('read in hr.yaml failed with "error: You must be logged in');
  });

  it('proves nothing by the pages before it, and still does by the other files', async () => {
    const snapshot = await readPaths([folderOf({ 'a.yaml': `${yaml}error: unexpected EOF\n`, 'b.yaml': other })], {
      assumeComplete,
    });
    expect(snapshot.isMissing(HelmRelease, 'tenant-a', 'gone')).toBe(false);
    expect(snapshot.isMissing(HelmRelease, 'tenant-b', 'gone')).toBe(true);
  });

  it.each([
    ['an unknown type', 'error: the server doesn\'t have a resource type "kafkas"\n'],
    ['a table of what was saved too', 'NAMESPACE   NAME   READY\ntenant-a    web    True\n'],
    ['a description of it', 'Name:         web\nNamespace:    tenant-a\n'],
  ])('costs only the kinds that the dump lacks, if it is %s', async (_, text) => {
    const snapshot = await readContent(yaml + text, { assumeComplete });
    expect([snapshot.knowsAll(HelmRelease), snapshot.knowsAll(Deployment)]).toEqual([true, false]);
  });
});

describe('beside objects', () => {
  it.each([
    [
      'a table',
      'NAMESPACE   NAME   READY\ntenant-a    web    True\ntenant-b    web    False\n',
      'shows web only in a table',
    ],
    ['a table of several kinds', 'NAME         READY\npod/db-0     0/1\n', 'shows db-0 only in a table'],
    ['a description', 'Name:         db\nNamespace:    tenant-a\n', 'shows db only in a description'],
    ['objects of no kind', jsonOf([untyped(release('tenant-a/db'))]), 'holds 1 object without a kind or a name'],
    ['an item without a name', other.replace('    name: db\n', ''), 'holds 1 object without a kind or a name'],
    ['a misspelt kind', other.replace('HelmRelease', 'HELMRELEASE'), 'misspells the kind HelmRelease'],
    ['a log without its end', '==== START logs for container a of pod b/c ====\nx\n', 'is cut short inside'],
  ])('%s is a gap', async (_, text, reason) => {
    for (const objects of [yaml, yamlOf(release('tenant-a/web'))])
      expect((await outcomeOf(objects + text)).gap).toContain(reason);
  });
});

describe('in a folder or an archive', () => {
  const packed = gzipSync(other.repeat(3000));
  const gapsWith = async (files) => {
    const all = { 'hr.yaml': yaml, ...files };
    const paths = [folderOf(all), scratchFile('all.tar', await tarOf(all))];
    return Promise.all(
      paths.map(async (path) => (await readPaths([path], { assumeComplete })).coverage(HelmRelease).reason),
    );
  };

  it.each([
    ['more.yaml', '', 'is empty'],
    ['more.xz', Buffer.from('fd377a585a000004', 'hex'), 'is packed with xz'],
    ['more.yaml.gpg', Buffer.from([0x8c, 0x0d, 4, 0, 0]), 'is neither text nor'],
    ['more.txt', other.replace('  kind:', '\tkind:'), 'is not valid YAML'],
    ['more.txt', other.slice(0, 40), 'is cut short'],
    ['more.txt', 'NAME   READY\ndb     False\n', 'only in a table'],
    ['stderr', 'Unable to connect to the server: EOF\n', 'Unable to connect'],
    ['more.gz', gzipSync(`${'padding\n'.repeat(99)}`).subarray(0, -4), 'is cut short'],
  ])('%s, which cannot be read, is a gap', async (name, content, cause) => {
    const gap = expect.stringMatching(new RegExp(`^(?=.*${name})(?=.*${cause})`));
    expect(await gapsWith({ [name]: content })).toEqual([gap, gap]);
  });

  it('a file that breaks after its first objects is refused', async () => {
    await expect(gapsWith({ 'more.gz': packed.subarray(0, -9) })).rejects.toThrow('is cut short');
  });

  it('files of other sorts are no gap', async () => {
    const files = {
      'README.md': '# Dump\n\n- taken: on Friday: late\n  by the night shift\n',
      'collect.sh': 'collect()\n{\n  kubectl get "$1" -A -o yaml\n}\n',
      'screenshot.png': Buffer.from('89504e470d0a1a0a0000', 'hex'),
      'values.yaml': 'replicas: 2\nimage:\n  tag: v1\n',
      'none.yaml': yamlOf(listOf([])),
      'hr.txt': 'NAMESPACE   NAME   READY\ntenant-a    web    True\n',
      stderr: '',
    };
    expect(await gapsWith(files)).toEqual([undefined, undefined]);
  });

  it.each([
    ['hr.yaml', undefined],
    ['../hr.yaml', 'latest.yaml was left out, as it is a link'],
  ])('a link to %s is a gap only if it leads out', async (linkname, reason) => {
    const folder = folderOf({ 'hr.yaml': yaml });
    symlinkSync(linkname, join(folder, 'latest.yaml'));
    const archive = await tarOf({ 'hr.yaml': yaml }, [{ name: 'latest.yaml', type: 'symlink', linkname }]);
    for (const path of [folder, scratchFile('all.tar', archive)])
      expect((await readPaths([path], { assumeComplete })).coverage(HelmRelease).reason).toBe(reason);
  });
});
