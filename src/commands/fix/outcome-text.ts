import { stepsLeft } from '../../app/fix.js';
import type { JobOutcome } from '../../app/fix.js';
import { shortId } from '../../diagnosis/one-incident.js';
import type { Result } from '../../fix/run-job.js';
import type { RenderOptions } from '../../output/options.js';
import { Page } from '../../output/text/page.js';
import { SIGNS } from '../../output/wording.js';
import { count, printable } from '../../support/words.js';

export function resultText({ task, number, state, changed, why }: Result, options: RenderOptions): string {
  if (state === 'passed') return '';
  const page = new Page(options);
  const made = `${count(changed, 'object')} changed`;
  const done = task.edits.length === 0 ? 'done' : changed > 0 ? made : 'nothing to change';
  const [sign, text] = {
    done: [page.paint(SIGNS.ok, 'green'), `Step ${number}: ${done}.`],
    left: ['-', `Step ${number} was skipped: ${why}.`],
    failed: [page.paint(SIGNS.critical, 'red'), `Step ${number} stopped${changed > 0 ? ` with ${made}` : ''}: ${why}.`],
  }[state] as [string, string];
  page.paragraph(`  ${sign} `, printable(text));
  return page.toString();
}

function writeOutcome(page: Page, outcome: JobOutcome): void {
  const { job, stillOpen } = outcome;
  const name = job.incident && `Incident ${shortId(job.incident)}`;
  const left = stepsLeft(outcome);
  page.gap();
  if (stillOpen === null) page.line(page.paint(`${SIGNS.ok} ${name} is gone.`, 'green'));
  else if (stillOpen) page.paragraph(`${page.paint(SIGNS.critical, 'red')} `, `${name} is still open: ${stillOpen}`);
  else if (name) page.line(`${name} was not verified.`);
  if (left.length > 0) page.line('  Left for a person:');
  for (const { number, task } of left) {
    page.paragraph(`  ${number}. [${task.risk}] `, printable(task.description), { hang: 5 });
    // The printed command would reach what was left out.
    if (task.command && !(task.leftOut && task.edits.length > 0)) page.line(`     ${page.paint(task.command, 'cyan')}`);
  }
}

export function outcomeText(outcomes: readonly JobOutcome[], undo: string | undefined, options: RenderOptions): string {
  const page = new Page(options);
  for (const outcome of outcomes) writeOutcome(page, outcome);
  if (undo) {
    page.gap();
    page.line('To put back what can be put back:');
    page.line(`  ${page.paint(undo, 'cyan')}`);
  }
  return `\n${page.toString()}`;
}
