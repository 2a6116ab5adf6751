import { load } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { release } from '../support/builders/releases.js';
import { cozy, dumpFile } from '../support/cli.js';
import { EXAMPLE_CLUSTER } from '../support/example-cluster.js';

const doctor = (objects, ...args) =>
  cozy(['doctor', ...args, '--from', dumpFile(objects), '--now', '2026-08-28T14:00:00Z']);
const example = (...args) => doctor(EXAMPLE_CLUSTER, ...args, '--assume-complete');

describe('cozy doctor', () => {
  it.each([
    [0, () => doctor([release('ns/app')], '--assume-complete')],
    [1, () => example()],
    [3, () => doctor([release('ns/app')])],
  ])('exits %i, with nothing on stderr and no colour in a pipe', async (status, run) => {
    const result = await run();
    expect(result).toMatchObject({ status, stderr: '' });
    expect(result.stdout).not.toContain('\u001b');
  });

  it('prints the same report as JSON and YAML, whatever the order of its input', async () => {
    const [json, yaml, reversed] = await Promise.all([
      example('-o', 'json'),
      example('-o', 'yaml'),
      doctor(EXAMPLE_CLUSTER.toReversed(), '--assume-complete', '-o', 'json'),
    ]);
    expect(load(yaml.stdout)).toEqual(JSON.parse(json.stdout));
    expect(reversed.stdout).toBe(json.stdout);
  });

  it('puts a context given with a dump into the commands', async () => {
    expect((await example('--context', 'prod')).stdout).toContain(
      'kubectl --context prod -n tenant-acme patch helmrelease',
    );
  });

  it.each(['2026-02-30T00:00:00Z', '2026-08-28T14:00:00', 'yesterday'])('refuses --now %s', async (time) => {
    expect(await cozy(['doctor', '--now', time])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('is not a time'),
    });
  });

  it('runs only the chosen checks', async () => {
    const { stdout } = await example('--check', 'vms,config-stale', '--skip', 'vm-not-running', '-o', 'json');
    const { checks } = JSON.parse(stdout);
    expect(checks).toEqual(expect.arrayContaining(['vm-generation-lag', 'disk-not-populated', 'config-stale']));
    expect(checks.filter((id) => !/^(vm|disk|kubevirt|cdi)-/.test(id))).toEqual(['config-stale']);
    expect(checks).not.toContain('vm-not-running');
  });

  it.each([
    [['--check', 'release-lop'], 'Did you mean release-loop'],
    [['vm', 'wbe'], 'Did you mean web'],
    [['releases', 'nothing-like-it'], 'There is no release "nothing-like-it"'],
    [['releases', '--skip', 'releases'], 'no check to run'],
    [['-n', 'Not/A/Name'], 'is not a namespace name'],
    [['-o', 'xml'], 'one of: text, json, yaml'],
  ])('refuses %j with exit 2 and no stack trace', async (args, words) => {
    const { status, stdout, stderr } = await example(...args);
    expect([status, stdout, stderr]).toEqual([2, '', expect.stringContaining(words)]);
    expect(stderr.trim().split('\n')).toHaveLength(2);
  });
});

describe('cozy doctor explain', () => {
  it('lists the checks and explains one, within 80 columns', async () => {
    const [list, one] = await Promise.all([cozy(['doctor', 'explain']), cozy(['doctor', 'explain', 'release-loop'])]);
    expect(list.stdout).toMatch(/^ {2}release-loop +A release is upgraded over and over$/m);
    expect(one.stdout).toMatch(
      /What it detects.*Why it happens.*What looks like it.*Remedy.*What not to do.*attempts = 3/s,
    );
    expect((list.stdout + one.stdout).split('\n').filter((line) => line.length > 80)).toEqual([]);
  });

  it('suggests the check that was meant', async () => {
    expect(await cozy(['doctor', 'explain', 'config-stael'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('config-stale'),
    });
  });
});
