import { Fix, isSettled } from '../../app/fix.js';
import type { FixOptions } from '../../app/fix.js';
import { showCommandFor } from '../../app/show-command.js';
import { objectionOfFlags } from '../../fix/run-job.js';
import type { Attendant } from '../../fix/run-job.js';
import { Page } from '../../output/text/page.js';
import { DoctorError } from '../../support/errors.js';
import { args, commandLine, cozy } from '../../support/shell.js';
import { printable } from '../../support/words.js';
import { withProgress } from '../shared/progress.js';
import { print, terminalOptions } from '../shared/terminal.js';
import { objectionOfPerson } from './ask.js';
import { outcomeText, resultText } from './outcome-text.js';
import { headingOf, planText } from './plan-text.js';

export interface Consent {
  readonly dryRun: boolean;
  readonly yes: boolean;
  readonly allowsDisruptive: boolean;
}

/** Shows the plan, gets consent for each step, and tells what came of it. Gives the exit status. */
export async function converse(options: FixOptions, { dryRun, yes, allowsDisruptive }: Consent): Promise<0 | 1> {
  const look = terminalOptions();
  const fix = await Fix.open(options);
  const plan = await withProgress('Planning', (onProgress) => fix.plan(onProgress));
  await print(planText(plan, { ...look, showCommand: showCommandFor(options) }));
  if (dryRun) return print('\nThis was a dry run: nothing was changed.\n').then(() => 0);
  if (!yes && !(process.stdin.isTTY && process.stdout.isTTY))
    throw new DoctorError(
      'There is no terminal to ask at, so nothing was changed.',
      'Add --yes to take the safe steps, or --dry-run for the plan alone.',
    );
  const needsPerson = plan.untreatable.length > 0 || plan.remains.length > 0;
  if (plan.jobs.length === 0) return needsPerson ? 1 : 0;

  await print(`\nEach change is first written to ${printable(fix.journal.path)}\n`);
  const attendant: Attendant = {
    objectTo: async (task, number) =>
      yes ? objectionOfFlags(task, allowsDisruptive) : objectionOfPerson(task, number, look),
    progress: withProgress,
    tell: (result) => void print(resultText(result, look)),
  };
  const outcomes = await fix.apply(plan, attendant, (job) => {
    const page = new Page(look);
    page.paragraph('', headingOf(job), { style: 'bold', hang: 2 });
    void print(`\n${page.toString()}`);
  });
  const undo = commandLine(cozy(args`doctor fix --undo=${fix.journal.path}`), fix.target);
  await print(outcomeText(outcomes, fix.journal.wasWritten && !options.undo ? undo : undefined, look));
  return !needsPerson && outcomes.every(isSettled) ? 0 : 1;
}
