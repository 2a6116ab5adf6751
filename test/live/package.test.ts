import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { formatTime } from '../../src/support/time.js';
import { NOW } from '../support/builders/object.js';
import { ROOT, scratch, start } from '../support/cli.js';
import { fleet } from '../support/fleet/index.js';
import { fromCondaForge } from './support/binaries.js';
import { clusterEnv, doctor, loadOnly } from './support/cluster.js';

const LTS = 26;
const DIAGNOSE = ['--now', formatTime(NOW), '-o', 'json'];
const outside = mkdtempSync(join(tmpdir(), 'cozy-package-'));
const [clone, prefix] = [join(outside, 'clone'), join(outside, 'prefix')];

/** npm keeps this machine's settings, but not those that `npm run` passes on about this project. */
const npmEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_(local_|global_)?prefix)/.test(name)),
);

async function must(program: string, args: string[], cwd: string): Promise<string> {
  const { status, stdout, stderr } = await start(program, args, { cwd, env: npmEnv }).finished;
  expect(status, stderr).toBe(0);
  return stdout;
}

const inPath = (...folders: string[]) => ({
  cwd: outside,
  env: { ...clusterEnv, PATH: [...folders, dirname(process.execPath), clusterEnv.PATH].join(delimiter) },
});
const installed = (program: string, args: string[], ...folders: string[]) =>
  start(program, args, inPath(...folders, join(prefix, 'bin'))).finished;

let expected: string;
let packed: { filename: string; size: number; files: { path: string }[] };

beforeAll(async () => {
  await loadOnly(fleet(2, 1));
  expected = (await doctor(DIAGNOSE)).stdout;
  expect(expected).toContain('release-loop');
  const sources = [
    'bin',
    'scripts',
    'src',
    'package.json',
    'package-lock.json',
    '.npmrc',
    '.gitignore',
    'tsconfig.json',
    'tsconfig.library.json',
    'LICENSE',
    'README.md',
  ];
  for (const name of sources)
    if (existsSync(join(ROOT, name))) cpSync(join(ROOT, name), join(clone, name), { recursive: true });
  await must(
    'sh',
    ['-c', 'git init -q && git add -A && git -c user.name=test -c user.email=test@example.org commit -qm test'],
    clone,
  );
  [packed] = JSON.parse(await must('npm', ['pack', '--json', '--pack-destination', outside], ROOT));
  await must('npm', ['install', '--global', '--prefix', prefix, join(outside, packed.filename)], outside);
});
afterAll(() => rmSync(outside, { recursive: true, force: true }));

describe('the packed package', () => {
  it('is small, and credits what it bundles', () => {
    expect(packed.size).toBeLessThan(2_500_000);
    expect(
      packed.files
        .map(({ path }) => path)
        .filter((path) => /^dist\/[^/]+$/.test(path))
        .sort(),
    ).toEqual(['dist/THIRD-PARTY-NOTICES.txt', 'dist/cozy.cjs', 'dist/library.cjs']);
    const notices = readFileSync(join(prefix, 'lib/node_modules/cozy-doctor/dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
    expect(notices).toMatch(/@kubernetes\/client-node \S+ \(Apache-2.0\)/);
  });

  it('runs as cozy and as kubectl cozy', async () => {
    expect(await installed('cozy', ['doctor', ...DIAGNOSE])).toMatchObject({ status: 1, stdout: expected });
    expect(await installed('kubectl', ['cozy', 'doctor', ...DIAGNOSE])).toMatchObject({ status: 1, stdout: expected });
  });

  it('is a library too, with types', async () => {
    const program = join(prefix, 'lib', 'use.mts');
    const text = `import { diagnose, exitStatus } from 'cozy-doctor';
      const report = await diagnose({ now: ${NOW} });
      console.log(exitStatus(report, 'warning'), report.incidents[0]?.id);`;
    const tsc = [join(ROOT, 'node_modules/typescript/bin/tsc'), '--strict', '--module', 'nodenext', '--skipLibCheck'];
    const types = ['--types', 'node', '--typeRoots', join(ROOT, 'node_modules/@types')];
    writeFileSync(program, `${text}\n// @ts-expect-error\nreport.nothing;`);
    expect(await installed('node', [...tsc, ...types, program])).toMatchObject({ status: 0, stdout: '' });
    const { stdout } = await installed('node', [program.replace(/ts$/, 'js')]);
    expect(stdout).toBe(`1 ${JSON.parse(expected).incidents[0].id}\n`);
  });

  it(`runs on Node ${LTS}`, async () => {
    const node = fromCondaForge(`node-${LTS}`, [`nodejs=${LTS}`], ['node']);
    expect((await installed('cozy', ['--version'], node)).stdout).toContain(`node-v${LTS}.`);
    // The second run starts from the code that the first compiled.
    for (let run = 0; run < 2; run++)
      expect(await installed('cozy', ['doctor', ...DIAGNOSE], node)).toMatchObject({
        status: 1,
        stdout: expected,
        stderr: '',
      });
  });

  it.each([
    ['bash', 'source <(cozy completion bash); COMP_WORDS=(cozy doctor pla); COMP_CWORD=2; _cozy; echo "$COMPREPLY"'],
    ['fish', 'cozy completion fish | source; complete -C "cozy doctor pla"'],
    [
      'zsh',
      'compdef() { :; }; _describe() { print -l ${(P)2} }; source <(cozy completion zsh); words=(cozy doctor pla); CURRENT=3; _cozy',
    ],
  ])('completes in %s', async (shell, script) => {
    const shells = fromCondaForge('shells', ['zsh', 'fish'], ['zsh', 'fish']);
    expect((await installed(shell, ['-c', script], shells)).stdout).toMatch(/^platform\b.*\n$/);
  });

  it('completes through kubectl', async () => {
    expect((await installed('kubectl', ['__complete', 'cozy', 'doctor', '--context', 'no'])).stdout).toBe(
      'nobody\n:4\n',
    );
  });
});

describe('a git URL', () => {
  it('installs globally, and runs', { timeout: 600_000 }, async () => {
    const other = scratch();
    await must('npm', ['install', '--global', '--prefix', other, `git+file://${clone}`], outside);
    const { finished } = start('kubectl', ['cozy', 'doctor', ...DIAGNOSE], inPath(join(other, 'bin')));
    expect(await finished).toMatchObject({ status: 1, stdout: expected });
  });
});
