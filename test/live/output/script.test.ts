import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { renderScript } from '../../../src/output/script/index.js';
import { finding, hostileText, incident, report, reportSaying, SEEDED, step } from '../../support/builders/report.js';
import { scratchFile, start } from '../../support/cli.js';

const FAKE_KUBECTL = `#!/bin/sh
printf '%s\\n' "$*" >> calls
[ "$3" != broken ]
`;

/** Runs a script with a kubectl that only records its arguments, and fails on an object named broken. */
async function run(script: string) {
  const kubectl = scratchFile('kubectl', FAKE_KUBECTL);
  chmodSync(kubectl, 0o755);
  const cwd = dirname(kubectl);
  const env = { PATH: `${cwd}:${process.env.PATH}` };
  const result = await start('bash', [scratchFile('fix.sh', script)], { cwd, env }).finished;
  const calls = existsSync(`${cwd}/calls`) ? readFileSync(`${cwd}/calls`, 'utf8').split('\n').slice(0, -1) : [];
  return { ...result, calls };
}

const planOf = (...remedies) =>
  renderScript(report(remedies.map((remediation, at) => incident([finding('node-down', `n${at}`)], { remediation }))));
const safely = (...calls: string[]) => calls.map((call) => step('safe', `kubectl ${call}`));
const RISKY = [step('disruptive', 'kubectl delete pod a'), ...safely('wait pod a', 'get pod a')];
const HOSTILE = fc.sample(hostileText, { ...SEEDED, numRuns: 40 });

describe('the script in bash', () => {
  it('takes only the safe steps, and the others once they are uncommented', async () => {
    const script = planOf(RISKY);
    expect(await run(script)).toMatchObject({ status: 0, calls: ['get pod a'] });
    const reviewed = await run(script.replace(/^ {2}# /gm, '  '));
    expect(reviewed).toMatchObject({ status: 0, calls: ['delete pod a', 'wait pod a', 'get pod a'] });
  });

  it('ends an incident at a change that fails, and goes on with the next', async () => {
    const script = planOf(
      safely('get pod broken', 'patch pod broken', 'label pod a', 'wait pod a'),
      safely('patch pod b'),
    );
    expect(await run(script)).toMatchObject({
      status: 1,
      calls: ['get pod broken', 'patch pod broken', 'patch pod b'],
      stderr: expect.stringContaining('Incident 1: a step failed'),
    });
  });

  it('verifies at the end, and fails if a wait does', async () => {
    const script = planOf(safely('patch pod a', 'wait pod broken'), safely('patch pod b', 'wait pod b'));
    const calls = ['patch pod a', 'patch pod b', 'wait pod broken', 'wait pod b'];
    expect(await run(script)).toMatchObject({ status: 1, calls });
  });

  it('does nothing for a healthy cluster', async () => {
    expect(await run(planOf())).toMatchObject({ status: 0, calls: [], stdout: '', stderr: '' });
  });

  it('runs nothing that a name or message says', async () => {
    for (const text of HOSTILE) {
      const hostile = reportSaying(text);
      const [{ effect }] = hostile.incidents[0].remediation;
      expect(await run(renderScript(hostile))).toMatchObject({
        status: 0,
        stdout: '==> Incident 1\n==> Incident 2\n',
        stderr: '',
        calls: effect === 'read' ? [`get pod ${text}`] : [],
      });
    }
  });

  it('passes bash -n and shellcheck', async () => {
    const scripts = [
      planOf(),
      planOf([]),
      planOf(RISKY, safely('patch pod b', 'wait pod b')),
      renderScript(reportSaying('$(a) `b`')),
    ];
    for (const file of scripts.map((script) => scratchFile('fix.sh', script))) {
      expect(await start('bash', ['-n', file]).finished).toMatchObject({ status: 0, stderr: '' });
      expect(await start('shellcheck', [file]).finished).toMatchObject({ status: 0, stdout: '' });
    }
  });
});
