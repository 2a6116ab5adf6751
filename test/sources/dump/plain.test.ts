import { symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { dump } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { Node } from '../../../src/resources/kinds/node.js';
import { HelmRelease } from '../../../src/resources/kinds/helm-release.js';
import { Deployment, Pod } from '../../../src/resources/kinds/workloads.js';
import { HOUR, MINUTE } from '../../../src/support/time.js';
import { labels, NOW, object } from '../../support/builders/object.js';
import { failing, release } from '../../support/builders/releases.js';
import { notReady } from '../../support/builders/shards.js';
import { pod } from '../../support/builders/workloads.js';
import { cozy, scratchFile } from '../../support/cli.js';
import {
  folderOf,
  jsonOf,
  listOf,
  namesIn,
  readContent,
  readPaths,
  tarOf,
  tgzOf,
  untyped,
  yamlOf,
  zipOf,
} from '../../support/dumps.js';

const releases = [release('tenant-a/web', failing('café is closed\nerror: {"a": [\n---\n- x')), release('tenant-b/db')];
const pods = [pod('tenant-a/web-0'), pod('tenant-a/web-1')];
const all = [...releases, ...pods];
const podList = { ...listOf(pods.map(untyped)), kind: 'PodList' };
const [yaml, json] = [yamlOf(listOf(all)), jsonOf(listOf(all))];
const utf16 = (text: string) => Buffer.from(text.replaceAll('\n', '\r\n'), 'utf16le');
const STDERR =
  'Warning: v1 Endpoints is deprecated in v1.33+\nE0828 14:00:00.123456   12 memcache.go:287] couldn\'t get resource list\nerror: the server doesn\'t have a resource type "kafkas"\n';
const LOGS = `==== START logs for container main of pod tenant-a/web-0 ====\n${JSON.stringify(pod('tenant-a/logged'))}\n{"half\nkind: no==== END logs for container main of pod tenant-a/web-0 ====\n`;

const FORMS: Record<string, string | Buffer | Promise<Buffer>> = {
  'a YAML list': yaml,
  'a list that yq indented': dump(listOf(all), { noRefs: true }),
  'a list with anchors': dump(listOf(all.map((one) => (one.kind === 'Pod' ? { ...one, spec: pods[0].spec } : one)))),
  'a list pasted with an indent': yaml.replace(/^(?=.)/gm, '    '),
  'YAML documents': all.map(yamlOf).join('---\n'),
  'YAML documents with comments and end marks': all
    .map((one) => `--- # next\n# Source: x\n${yamlOf(one)}...\n`)
    .join(''),
  'a YAML array': yamlOf(all),
  'appended YAML lists': yamlOf(listOf(releases)) + yamlOf(listOf([])) + yamlOf(listOf(pods)),
  'appended YAML objects': all.map(yamlOf).join(''),
  'a typed YAML list': yamlOf(listOf(releases)) + yamlOf(podList),
  KYAML: `---\n${json.replace(/"(apiVersion|items|kind|metadata)":/g, '$1:')}`,
  'compact JSON': JSON.stringify(listOf(all)),
  'a JSON array': jsonOf(all),
  'an array of lists': jsonOf([listOf(releases), podList]),
  'JSON Lines': all.map((one) => JSON.stringify(one)).join('\n'),
  'watch events': all.map((one) => JSON.stringify({ type: 'ADDED', object: one })).join('\n'),
  'appended JSON on one line': JSON.stringify(listOf(releases)) + JSON.stringify(podList),
  'JSON, then YAML': jsonOf(listOf(releases)) + yamlOf(listOf(pods)),
  'YAML, then JSON': yamlOf(listOf(releases)) + jsonOf(listOf(pods)),
  'the same objects twice': yaml + yaml,
  'YAML amid stderr': STDERR + yamlOf(listOf(releases)) + STDERR + yamlOf(listOf(pods)) + STDERR,
  'JSON amid stderr': STDERR + json.replace('\n        {', `\n${STDERR}        {`) + STDERR,
  'a terminal session': `$ kubectl get hr,po -A -o yaml\n${yaml}$ kubectl get po\nNAME    READY\nweb-0   1/1\n`,
  'a chat message': `Here it is:\n\`\`\`yaml\n${yaml}\`\`\`\nThanks, and good night.\n`,
  'cluster-info dump in JSON':
    jsonOf(podList) + LOGS + jsonOf({ kind: 'EventList', apiVersion: 'v1', items: null }) + jsonOf(listOf(releases)),
  'cluster-info dump in YAML': `${yamlOf(podList)}${LOGS}---\n${yamlOf(listOf(releases))}`,
  'no final line break': yaml.trimEnd(),
  'a byte order mark on each output': `\ufeff${yamlOf(listOf(releases))}\ufeff${jsonOf(listOf(pods))}`,
  CRLF: yaml.replaceAll('\n', '\r\n'),
  "PowerShell's UTF-16": utf16(`\ufeff${yaml}`),
  'UTF-16 without a mark': utf16(json),
  'big-endian UTF-16': utf16(`\ufeff${json}`).swap16(),
  gzip: gzipSync(yaml),
  'appended gzip': Buffer.concat([gzipSync(yamlOf(listOf(releases))), gzipSync(yamlOf(listOf(pods)))]),
  tar: tarOf({
    'a/hr.yaml': yamlOf(listOf(releases)),
    pods: jsonOf(podList),
    README: 'notes: [ see: below',
    'a/._hr.yaml': '\0',
  }),
  'a tar.gz in a zip': tgzOf({ 'core.bin': Buffer.alloc(900_000), 'all.json.gz': gzipSync(json) }).then((inner) =>
    zipOf({ 'inner.tgz': inner }),
  ),
};

describe('kubectl output as people save it', () => {
  it.each(Object.keys(FORMS))('%s gives the result of a clean file', async (form) => {
    const [clean, read] = [await readContent(json), await readContent(await FORMS[form])];
    expect(clean.objects).toHaveLength(4);
    expect(read.objects).toEqual(clean.objects);
    expect(read.readings).toEqual(clean.readings);
  });

  it('reads scalars as kubectl meant them', async () => {
    const text =
      'apiVersion: v1\nkind: Pod\nmetadata:\n  creationTimestamp: 2026-08-28T14:00:00Z\n  generation: 1e3\n  labels:\n    a: "on"\n    b: "1e3"\n    c: 2026-08-28\n    d: 1:30\n    e: yes\n  name: web\n  namespace: a\n';
    expect((await readContent(text)).objects[0].metadata).toMatchObject({
      creationTimestamp: '2026-08-28T14:00:00Z',
      generation: 1000,
      labels: { a: 'on', b: '1e3', c: '2026-08-28', d: '1:30', e: 'yes' },
    });
  });

  it('keeps the later copy of an object', async () => {
    const { objects } = await readContent(yamlOf(pod('a/web')) + yamlOf(pod('a/web', labels({ copy: 'later' }))));
    expect(objects.map(({ metadata }) => metadata.labels)).toEqual([{ copy: 'later' }]);
  });

  it('reads a folder without its logs and links, and says which files failed', async () => {
    const folder = folderOf({
      'tenant-a/pods.json': jsonOf(podList),
      'tenant-a/web-0/logs.txt': jsonOf(pod('a/logged')),
      'hr.yaml': '',
    });
    symlinkSync(scratchFile('outside.json', jsonOf(pod('a/outside'))), join(folder, 'link.json'));
    const snapshot = await readPaths([folder]);
    expect(namesIn(snapshot)).toEqual(['Pod tenant-a/web-0', 'Pod tenant-a/web-1']);
    expect(snapshot.coverage(HelmRelease).reason).toBe('hr.yaml was left out, as it is empty');
    expect(snapshot.origin.notes).toContain('Also, link.json was left out, as it is a link.');
  });

  it('joins several paths, of which some may be empty lists', async () => {
    const paths = [releases, [], pods].map((items) => scratchFile('part.yaml', yamlOf(listOf(items))));
    expect((await readPaths(paths)).objects).toHaveLength(4);
  });
});

describe('completeness', () => {
  it('takes a kind as complete only where it appears', async () => {
    const snapshot = await readContent(yamlOf(listOf([...all, object(Node, 'node-1')])));
    expect(snapshot.isMissing(Pod, 'tenant-a', 'other')).toBe(true);
    expect(snapshot.isMissing(Node, undefined, 'other')).toBe(true);
    expect(snapshot.coverage(Pod, { namespace: 'tenant-b' })).toMatchObject({ state: 'partial', byNamespace: true });
    expect(snapshot.coverage(Deployment)).toMatchObject({
      state: 'unreadable',
      reason: 'the dump holds no deployments.apps',
    });
    expect(snapshot.origin.notes?.at(-1)).toMatch(/: cozy doctor bundle$/);
  });

  it('proves nothing about what -n left out', async () => {
    const snapshot = await readContent(yaml, { namespace: 'tenant-a' });
    expect(snapshot.knowsAll(HelmRelease, { namespace: 'tenant-a' })).toBe(true);
    expect(snapshot.isMissing(HelmRelease, 'tenant-b', 'db')).toBe(false);
    expect(snapshot.origin.notes?.at(-1)).toMatch(/: cozy doctor bundle -n tenant-a$/);
  });

  it('takes everything as complete on request', async () => {
    const snapshot = await readContent(yaml, { assumeComplete: true });
    expect(snapshot.knowsAll(Deployment)).toBe(true);
    expect(snapshot.origin.notes).toEqual([]);
  });

  it('believes the dump over that request', async () => {
    const page = jsonOf({ ...podList, metadata: { continue: 'abc' } });
    const refusal =
      'Error from server (Forbidden): deployments.apps is forbidden: User "a" cannot list resource "deployments" in API group "apps" at the cluster scope\n';
    const snapshot = await readContent(page + refusal, { assumeComplete: true });
    expect(snapshot.coverage(Pod, { namespace: 'tenant-a' }).state).toBe('partial');
    expect(snapshot.coverage(Deployment).reason).toContain('forbidden');
  });

  it('refuses a namespace that the dump does not hold', async () => {
    await expect(readContent(yaml, { namespace: 'tenant-x', assumeComplete: true })).rejects.toThrow(
      'holds nothing of the namespace tenant-x',
    );
  });
});

describe('the clock', () => {
  it("is the file's time, an archive's newest member, or --now", async () => {
    const path = scratchFile('dump.yaml', yaml);
    utimesSync(path, 5000, 5000);
    expect((await readPaths([path])).origin).toMatchObject({ time: 5_000_000, clock: 'file', name: 'dump.yaml' });
    expect((await readPaths([path], { now: 7 })).origin).toMatchObject({ time: 7, clock: 'flag' });
    expect((await readContent(await tgzOf({ 'a.yaml': yaml }))).origin).toMatchObject({ time: NOW, clock: 'capture' });
  });

  it.each([
    ['a node that reports', 'True', 3 * HOUR, true],
    ['a node that reported a moment ago', 'True', 5 * MINUTE, false],
    ['a node that went silent', 'Unknown', 3 * HOUR, false],
  ])('is doubted or not by %s', async (_, status, lead, isDoubted) => {
    const conditions = [{ type: 'Ready', status, lastHeartbeatTime: '2026-08-28T14:00:00Z' }];
    const path = scratchFile('dump.yaml', yamlOf(object(Node, 'node-1', { status: { conditions } })));
    utimesSync(path, new Date(NOW + lead), new Date(NOW + lead));
    const doubts = async (now) =>
      (await readPaths([path], { now })).origin.notes?.filter((note) => /heartbeat/.test(note));
    expect(await doubts(undefined)).toEqual(isDoubted ? [expect.stringContaining('--now 2026-08-28T14:00:00Z')] : []);
    expect(await doubts(NOW + lead)).toEqual([]);
  });

  it('is the present for stdin', async () => {
    const input = gzipSync(yamlOf(release('tenant-a/web', failing('no', 9))));
    const args = ['doctor', '--from', '-', '-o', 'json'];
    const { status, stdout } = await cozy(args, { input });
    expect(status).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({ clock: 'present', counts: { releases: 1 } });
  });
});

describe('a single object', () => {
  const blocked = release(
    'tenant-a/web',
    { spec: { dependsOn: [{ name: 'db' }] } },
    notReady('DependencyNotReady', "dependency 'tenant-a/db' is not ready"),
  );

  it.each([
    ['was not read', 'alone', blocked],
    ['does not exist', 'as a list', listOf([blocked])],
  ])('shows that its dependency %s when it comes %s', async (words, _, content) => {
    const { stdout } = await cozy(['doctor', '--from', scratchFile('hr.yaml', yamlOf(content)), '-o', 'json']);
    expect(JSON.parse(stdout).findings[0].evidence[0]).toBe(`Dependency tenant-a/db ${words}.`);
  });
});
