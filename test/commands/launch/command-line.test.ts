import { describe, expect, it } from 'vitest';
import { forOclif, suggestFlag } from '../../../src/commands/launch/command-line.js';
import { complete } from '../../../src/commands/launch/complete.js';
import { COMMANDS } from '../../../src/main.js';

const words = (line: string) => (line ? line.split(' ') : []);

describe('the command line', () => {
  it.each([
    ['doctor vm web -n x', 'doctor:vm web -n x'],
    ['doctor -n x vm web', 'doctor:vm -n x web'],
    ['--context prod doctor -v vm web', 'doctor:vm --context prod -v web'],
    ['doctor -ojson --context=a releases', 'doctor:releases -ojson --context=a'],
    ['doctor -n vm', 'doctor -n vm'],
    ['doctor --from - platform', 'doctor:platform --from -'],
    ['doctor vm help', 'doctor:vm help'],
    ['help doctor vm', 'doctor:vm --help'],
    ['', '--help'],
    ['version', '--version'],
    ['doctor --version', '--version'],
  ])('"%s" is "%s"', (typed, meant) => {
    expect(forOclif(words(typed), COMMANDS)).toEqual(words(meant));
  });

  it.each([
    ['doctor relases', 'Did you mean "cozy doctor releases"?'],
    ['doctor -v vms web', 'Did you mean "cozy doctor vm"?'],
    ['vm web', 'Did you mean "cozy doctor vm"?'],
    ['docter', 'Did you mean "cozy doctor"?'],
    ['doctor frobnicate', 'Run "cozy doctor --help" for the list.'],
  ])('"%s" is answered: %s', (typed, nextStep) => {
    expect(() => forOclif(words(typed), COMMANDS)).toThrow(expect.objectContaining({ nextStep }));
  });

  it('blames a mistyped flag, not its value', () => {
    const argv = words('doctor --contxt prod');
    expect(forOclif(argv, COMMANDS)).toEqual(argv);
    expect(suggestFlag('Nonexistent flag: --contxt', argv, COMMANDS)).toBe('Did you mean --context?');
  });
});

describe('completion', () => {
  it.each([
    ['doc', 'doctor :4'],
    ['doctor -n x re', 'releases report :4'],
    ['doctor vm --kube', '--kubeconfig :4'],
    ['doctor -o j', 'json junit :4'],
    ['doctor --skip release-susp', 'release-suspended :4'],
    ['doctor explain release-susp', 'release-suspended :4'],
    ['doctor --output=j', 'json junit :4'],
    ['doctor --from ', ':0'],
    ['doctor -n ', ':4'],
  ])('of "%s" is %s', async (typed, expected) => {
    const lines = (await complete(words(typed), COMMANDS)).trim().split('\n');
    expect(lines.map((line) => line.split('\t')[0]).sort()).toEqual(words(expected).sort());
  });
});
