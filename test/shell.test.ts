import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  args,
  cmctl,
  commandLine,
  cozy,
  forEachLine,
  inTurn,
  kubectl,
  pipeline,
  quote,
  talosctl,
  virtctl,
} from '../src/support/shell.js';

describe('commands', () => {
  it('reach the program word for word, whatever a name holds', () => {
    const words = fc.sample(fc.string({ unit: fc.constantFrom(...`a ='"$\`\\;|&*?~!#(){}<>é`), minLength: 1 }), {
      seed: 1,
      numRuns: 300,
    });
    const printed = execFileSync('sh', ['-c', `printf '%s\\n' ${words.map(quote).join(' ')}`], { encoding: 'utf8' });
    expect(printed.split('\n').slice(0, -1)).toEqual(words);
  });

  it.each(['--all', '-A', 'a\nrm', 'a\u001b[2J', '', undefined])('are withheld for the name %j', (name) => {
    expect(commandLine(kubectl`delete pod ${name}`)).toBeUndefined();
  });

  it('carry the cluster in every stage of a pipeline', () => {
    const command = pipeline(kubectl`get pod`, forEachLine(kubectl`patch -p ${{ a: 1 }}`));
    expect(commandLine(command, { context: 'admin@my prod', kubeconfig: '/k' })).toBe(
      `kubectl --kubeconfig /k --context 'admin@my prod' get pod | xargs -r -L1 kubectl --kubeconfig /k --context 'admin@my prod' patch -p '{"a":1}'`,
    );
  });

  it('give a list of kubeconfigs to every program that reads one', () => {
    const command = inTurn(
      pipeline(kubectl`get`, forEachLine(kubectl`patch`)),
      virtctl`restart`,
      cmctl`renew`,
      talosctl`health`,
      cozy(args`doctor`),
    );
    expect(commandLine(command, { context: 'c', kubeconfigList: '/my a:/b' })?.split(/ (?:\||&&) /)).toEqual([
      "env 'KUBECONFIG=/my a:/b' kubectl --context c get",
      "xargs -r -L1 env 'KUBECONFIG=/my a:/b' kubectl --context c patch",
      "env 'KUBECONFIG=/my a:/b' virtctl --context c restart",
      "env 'KUBECONFIG=/my a:/b' cmctl --context c renew",
      'talosctl health',
      "env 'KUBECONFIG=/my a:/b' cozy doctor --context c",
    ]);
  });

  it('act as the user of the run, unless they ask as another', () => {
    const target = { cluster: 'c', user: 'u', as: 'dev', asGroup: ['a', 'b'] };
    expect(commandLine(kubectl`get`, target)).toBe(
      'kubectl --cluster c --user u --as dev --as-group a --as-group b get',
    );
    expect(commandLine(kubectl`auth can-i --as=bot`, target)).toBe('kubectl --cluster c --user u auth can-i --as=bot');
  });
});
