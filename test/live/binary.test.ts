import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { load, loadAll } from 'js-yaml';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import manifest from '../../package.json';
import { formatTime } from '../../src/support/time.js';
import { NOW } from '../support/builders/object.js';
import { cozy, ROOT, start } from '../support/cli.js';
import { fleet } from '../support/fleet/index.js';
import { clusterEnv, loadOnly } from './support/cluster.js';

const outside = mkdtempSync(join(tmpdir(), 'cozy-binary-'));
const [release, bin] = [join(outside, 'release'), join(outside, 'bin')];
const ARCHIVE = `cozy-${process.platform}-${process.arch}.tar.gz`;
const AT = ['--now', formatTime(NOW)];

const sh = (script: string, cwd = ROOT) =>
  execFileSync('sh', ['-ec', script], { cwd, env: clusterEnv, stdio: 'pipe' }).toString();
const script = (name: string, ...args: string[]) =>
  execFileSync(process.execPath, [`scripts/${name}.js`, ...args], { cwd: ROOT, env: clusterEnv, stdio: 'pipe' });
/** On a machine that has kubectl and bash, and no Node. */
const alone = (program: string, ...args: string[]) =>
  start(program, args, { cwd: outside, env: { ...clusterEnv, PATH: bin } }).finished;

beforeAll(async () => {
  await loadOnly(fleet(2, 1));
  script('build-binary');
  script('archive-binary', release);
  mkdirSync(bin);
  sh(`tar -xzf ../release/${ARCHIVE}; ln -s "$(command -v kubectl)" "$(command -v bash)" .`, bin);
  for (const name of ['kubectl-cozy', 'kubectl_complete-cozy']) symlinkSync('cozy', join(bin, name));
});
afterAll(() => rmSync(outside, { recursive: true, force: true }));

describe('the one-file program', () => {
  it.each([
    [['--version']],
    [['doctor', 'fix', '--help']],
    [['doctor', '--colour']],
    [['doctor', ...AT]],
    [['doctor', ...AT, '-o', 'html']],
    [['doctor', ...AT, '-o', 'yaml', '--wait', '0']],
    [['doctor', 'fix', '--dry-run', ...AT]],
  ])('answers %j as the package does', async (args) => {
    expect(await alone('cozy', ...args)).toEqual(await cozy(args, { env: clusterEnv }));
  });

  it('runs as kubectl cozy, and reads the bundle that it wrote', async () => {
    expect((await alone('kubectl', 'cozy', 'doctor', 'bundle', '--file', 'b.tar.gz', ...AT)).status).toBe(0);
    expect(await alone('kubectl', 'cozy', 'doctor', '--from', 'b.tar.gz')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('release-loop'),
      stderr: '',
    });
  });

  it('completes through kubectl', async () => {
    expect((await alone('kubectl', '__complete', 'cozy', 'doctor', '--context', 'no')).stdout).toBe('nobody\n:4\n');
  });

  it('writes a completion script that bash takes', async () => {
    expect(await alone('bash', '-c', 'source <(cozy completion bash); complete -p cozy')).toMatchObject({
      stdout: expect.stringContaining('_cozy'),
      stderr: '',
    });
  });
});

describe('a release', () => {
  beforeAll(() => {
    script('package-chart', release, 'images.example/team/cozy-doctor', 'images.example/team/charts');
    script('index-release', release, 'https://git.example/team/cozy-doctor');
  });

  it('has a checksum for each file, and a krew manifest that names the archive', () => {
    expect(sh('sha256sum -c checksums.txt', release).match(/: OK$/gm)).toHaveLength(4);
    expect(load(readFileSync(join(release, 'cozy.yaml'), 'utf8')).spec.platforms).toMatchObject([
      {
        uri: `https://git.example/team/cozy-doctor/releases/download/v${manifest.version}/${ARCHIVE}`,
        sha256: sh(`sha256sum ${ARCHIVE}`, release).slice(0, 64),
      },
    ]);
  });

  it('has a chart that needs no values, and a Cozystack package that points at it', () => {
    expect(sh('helm template cozy-doctor-*.tgz', release)).toContain(
      `image: "images.example/team/cozy-doctor:${manifest.version}"`,
    );
    const text = readFileSync(join(release, 'cozystack-package.yaml'), 'utf8');
    expect(text).not.toContain('registry.example');
    expect(loadAll(text)[0].spec).toMatchObject({
      url: 'oci://images.example/team/charts/cozy-doctor',
      ref: { tag: manifest.version },
    });
  });
});
