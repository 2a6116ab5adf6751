import { createInterface } from 'node:readline/promises';
import { changesSomething } from '../../fix/plan.js';
import type { Edit, Task } from '../../fix/plan.js';
import type { RenderOptions } from '../../output/options.js';
import { Page } from '../../output/text/page.js';
import { nameOf } from '../../resources/object.js';
import { printable } from '../../support/words.js';
import { print } from '../shared/terminal.js';

/** The end of input is an empty answer, and so a no. */
async function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  // While it reads, Ctrl-C arrives as a key and not as a signal.
  terminal.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  const ended = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  try {
    return (await Promise.race([terminal.question(question).catch(() => ''), ended])).trim();
  } finally {
    terminal.close();
  }
}

const agrees = async (question: string) => /^y(es)?$/i.test(await ask(`  ${question} [y/N] `));

/** Asks the person at the terminal about a task. Undefined to go ahead; else why not. */
export async function objectionOfPerson(task: Task<Edit>, number: number, options: RenderOptions) {
  const page = new Page(options);
  page.paragraph(`  ${number}. [${task.risk}] `, printable(task.description), { hang: 5 });
  if (task.edits.length === 0 && task.command) page.line(`     ${page.paint(task.command, 'cyan')}`);
  await print(page.toString());
  if (task.edits.length === 0)
    return (await agrees('This one is yours. Is it done, or not needed?')) ? undefined : 'it needs a person';
  if (task.onlyIf && !(await agrees('Have you confirmed that condition?'))) return 'its condition was not confirmed';
  if (task.risk !== 'destructive') return (await agrees('Apply it?')) ? undefined : 'you declined it';
  for (const { target } of task.edits.filter((edit) => task.again || changesSomething(edit))) {
    await print(`  This can lose data of ${printable(nameOf(target))}.\n`);
    if ((await ask('  Type its name to go ahead: ')) !== target.name) return 'its name was not typed';
  }
  return undefined;
}
