import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { commandLine, forEachLine, kubectl, pipeline, quote } from '../src/support/shell.js';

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
});
