import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { completionScript } from '../../../src/commands/launch/completion-scripts.js';
import { quote } from '../../../src/support/shell.js';

// The words and the piece to replace are those that bash 5 passes on Tab.
it.each([
  ['--context adm', ['--context', 'adm'], 'adm', 'admin@prod', 'admin@prod'],
  ['--context admin@pr', ['--context', 'admin', '@', 'pr'], '@pr', 'admin@prod', '@prod'],
  ['--context admin@', ['--context', 'admin', '@'], '@', 'admin@prod', '@prod'],
  ['--context=admin@pr', ['--context', '=', 'admin', '@', 'pr'], '@pr', 'admin@prod', '@prod'],
  ['--context=', ['--context', '='], '', 'admin@prod', 'admin@prod'],
  ['--context arn:aws:e', ['--context', 'arn', ':', 'aws', ':', 'e'], 'e', 'arn:aws:eks', 'eks'],
  ['--context "admin@pr', ['--context', '"admin@pr'], 'admin@pr', 'admin@prod', 'admin@prod'],
  ['--context admin@prod ', ['--context', 'admin', '@', 'prod', ''], '', 'vm', 'vm'],
])('bash completes %j', (typed, words, piece, candidate, inserted) => {
  const script = `${completionScript('bash')}
    exec 3>&1
    cozy() { printf '%s\\n' "\${@:2}" >&3; echo ${quote(candidate)}; }
    COMP_LINE=${quote(`cozy ${typed}`)} COMP_WORDS=(cozy ${words.map(quote).join(' ')}) COMP_CWORD=${words.length}
    COMP_POINT=\${#COMP_LINE}
    _cozy cozy ${quote(piece)}
    printf %s "$COMPREPLY"`;
  const printed = execFileSync('bash', ['-c', script], { encoding: 'utf8' });
  expect(printed.split('\n')).toEqual([...typed.replace('"', '').split(' '), inserted]);
});
