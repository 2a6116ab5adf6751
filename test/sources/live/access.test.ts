import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, relative } from 'node:path';
import { dump } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { resolveAccess, targetAsGiven, targetOf } from '../../../src/sources/live/access.js';
import { scratch, scratchFile } from '../../support/cli.js';
import { kubeconfigFile, kubeconfigOf } from './mock-api.js';

const fileOf = (name: string, host = name) =>
  kubeconfigFile(kubeconfigOf(name, { cluster: { server: `https://${host}.invalid` } }));
const listing = (...files: string[]) => ({ env: { KUBECONFIG: files.join(delimiter) } });

function inPod() {
  const folder = scratch();
  writeFileSync(join(folder, 'token'), 'token');
  writeFileSync(join(folder, 'namespace'), 'cozy-doctor\n');
  const env = { HOME: folder, KUBERNETES_SERVICE_HOST: '::1', KUBERNETES_SERVICE_PORT: '443' };
  return { env, serviceAccountFolder: folder };
}

describe('which cluster is chosen', () => {
  it('the current context of the first file that sets one', () => {
    const unset = kubeconfigFile({ ...kubeconfigOf('test'), 'current-context': '' });
    expect(resolveAccess(listing(unset, fileOf('prod'), fileOf('staging'))).server.host).toBe('prod.invalid');
  });

  it('the first of two with one name', () => {
    expect(resolveAccess(listing(fileOf('prod', 'a'), fileOf('prod', 'b'))).server.host).toBe('a.invalid');
  });

  it('missing and empty files are skipped', () => {
    expect(resolveAccess(listing('/no/such/file', '', scratchFile('empty', ''), fileOf('prod'))).name).toBe('prod');
  });

  it('~/.kube/config without KUBECONFIG', () => {
    const HOME = scratch();
    mkdirSync(join(HOME, '.kube'));
    writeFileSync(join(HOME, '.kube/config'), dump(kubeconfigOf('home')));
    expect(resolveAccess({ env: { HOME } }).target).toEqual({ context: 'home' });
  });

  it('the flags win, and go into printed commands', () => {
    const kubeconfig = fileOf('given');
    expect(resolveAccess({ ...listing(fileOf('a'), fileOf('b')), context: 'b' }).server.host).toBe('b.invalid');
    const access = resolveAccess({ ...listing(fileOf('a')), kubeconfig: relative('.', kubeconfig), as: 'dev' });
    expect(access.target).toEqual({ context: 'given', kubeconfig, as: 'dev' });
  });

  it("a pod's own, unless a kubeconfig names another", () => {
    const access = resolveAccess(inPod());
    expect(access).toMatchObject({ name: 'in-cluster', namespace: 'cozy-doctor' });
    expect([access.server.href, access.target]).toEqual(['https://[::1]/', undefined]);
    expect(resolveAccess({ ...inPod(), kubeconfig: fileOf('prod') }).name).toBe('prod');
    expect(() => resolveAccess({ ...inPod(), context: 'prod' })).toThrow('No kubeconfig');
  });
});

describe('printed commands', () => {
  it('name the one file in KUBECONFIG that holds the context, its cluster and its user', () => {
    const kubeconfig = fileOf('prod');
    const { target } = resolveAccess({ ...listing(fileOf('a'), relative('.', kubeconfig)), context: 'prod' });
    expect(target).toEqual({ context: 'prod', kubeconfig });
  });

  it('name all the files that share them, in their order', () => {
    const users = kubeconfigFile({ users: [{ name: 'prod', user: { token: 'mine' } }] });
    const rest = fileOf('prod');
    const { target } = resolveAccess(listing(users, '/no/such/file', rest, fileOf('prod', 'other')));
    expect(target).toEqual({ context: 'prod', kubeconfigList: [users, rest].join(delimiter) });
  });

  it('name the files that exist, when the context is in none or the run reads a dump', () => {
    const kubeconfig = fileOf('prod');
    const options = { ...listing('/no/such/file', relative('.', kubeconfig)), context: 'typo', asGroup: ['ops'] };
    const expected = { kubeconfig, context: 'typo', asGroup: ['ops'] };
    expect([targetOf(options), targetAsGiven(options)]).toEqual([expected, expected]);
  });
});

describe('--cluster, --user and --as-group', () => {
  const other = kubeconfigOf('b', { cluster: { server: 'https://b.invalid' }, user: { token: 'second' } });

  it("replace the context's, and the report is named after the cluster that was read", () => {
    const files = listing(fileOf('a'), kubeconfigFile(other));
    const access = resolveAccess({ ...files, cluster: 'b' });
    expect(access).toMatchObject({ name: 'b', user: { token: 'first' }, target: { context: 'a', cluster: 'b' } });
    expect([access.server.host, access.target?.kubeconfigList]).toEqual(['b.invalid', files.env.KUBECONFIG]);
    expect(resolveAccess({ ...files, user: 'b' })).toMatchObject({ name: 'a', user: { token: 'second' } });
  });

  it('need no context', () => {
    const kubeconfig = kubeconfigFile({ ...other, 'current-context': '' });
    expect(resolveAccess({ kubeconfig, cluster: 'b', user: 'b' }).target).toEqual({
      kubeconfig,
      cluster: 'b',
      user: 'b',
    });
  });

  it.each([
    [{ cluster: 'prd' }, 'no cluster "prd"'],
    [{ user: 'prd' }, 'no user "prd"'],
    [{ asGroup: ['ops'] }, 'group without a user'],
  ])('refuse %j', (options, message) => {
    expect(() => resolveAccess({ ...listing(fileOf('prod')), ...options })).toThrow(message);
  });
});

describe('a kubeconfig', () => {
  const text = dump(kubeconfigOf('prod'));

  it.each([
    ['a BOM and CRLF', `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['a trailing document marker', `---\n${text}---\n`],
  ])('is read with %s', (_, content) => {
    expect(resolveAccess({ kubeconfig: scratchFile('config', content) }).name).toBe('prod');
  });

  it('holds paths relative to itself', () => {
    const kubeconfig = kubeconfigFile(
      kubeconfigOf('a', { user: { tokenFile: 'token', exec: { command: './login' } } }),
    );
    const folder = dirname(kubeconfig);
    expect(resolveAccess({ kubeconfig }).user).toEqual({
      tokenFile: join(folder, 'token'),
      exec: { command: join(folder, 'login') },
    });
  });

  it.each([
    ['token: s3cr3t\n  broken: [', /is not valid YAML at line 2: the line does not fit those around it[\w ,]+\.$/],
    ['```yaml\ntoken: s3cr3t\n```\n', /at line 1: it holds a Markdown fence\.$/],
    ['token:\u00a0s3cr3t\nusers:\n- name: a\n', /it holds no-break spaces/],
    ['users:\n\t- token: s3cr3t\n', /at line 2: the line is indented with a tab\.$/],
    ['YXBpVmVyc2lvbjogdjEK', /is not a kubeconfig\.$/],
    ['kind: Deployment', /defines no context\.$/],
    [dump({ ...kubeconfigOf('prod'), 'current-context': '' }), /no current context/],
    [dump({ ...kubeconfigOf('prod'), 'current-context': 'prd' }), /has no context "prd"/],
    [dump({ ...kubeconfigOf('prod'), users: [] }), /names the user "prod"/],
    [dump(kubeconfigOf('prod', { cluster: { server: '' } })), /no valid server address/],
  ])('that is unusable gets one sentence, which quotes no credential (%#)', (content, message) => {
    expect(() => resolveAccess({ kubeconfig: scratchFile('config', content), env: {} })).toThrow(message);
  });

  it('that does not exist is said so; localhost is not tried', () => {
    const nextStep = expect.stringMatching(/--from.*demo/);
    expect(() => resolveAccess({ env: { HOME: scratch() } })).toThrow(expect.objectContaining({ nextStep }));
    expect(() => resolveAccess({ kubeconfig: '/no/such/file' })).toThrow('/no/such/file: there is no such file');
  });
});
