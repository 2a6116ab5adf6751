import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { onTestFinished } from 'vitest';
import { BIN } from '../../support/cli.js';

const QUESTION = /\[y\/N\] |to go ahead: /g;

/** Runs the built CLI at a pseudo-terminal, as a person who agrees to everything and types this name when asked for one. */
export async function atTerminal(args: string[], name: string) {
  const command = [process.execPath, BIN, ...args].map((word) => `'${word}'`).join(' ');
  const child = spawn('script', ['-qfec', command, '/dev/null'], { env: { PATH: process.env.PATH, NO_COLOR: '1' } });
  onTestFinished(() => void child.kill());
  let [output, asked] = ['', 0];
  child.stdout.setEncoding('utf8').on('data', (text) => {
    output += text;
    const question = output.match(QUESTION)?.[asked];
    if (!question) return;
    asked++;
    child.stdin.write(`${question.startsWith('[') ? 'y' : name}\n`);
  });
  const [status] = await once(child, 'close');
  return { status, stdout: stripVTControlCharacters(output) };
}
