import type { FixPlan } from '../../app/fix.js';
import { shortId } from '../../diagnosis/one-incident.js';
import { honoursDryRun } from '../../fix/cluster-objects.js';
import { listChange, pathText } from '../../fix/fields.js';
import type { Field } from '../../fix/fields.js';
import { whyLasting } from '../../fix/outcome-of.js';
import { changesSomething } from '../../fix/plan.js';
import type { Edit, Job, Task } from '../../fix/plan.js';
import { disclosed } from '../../fix/withheld.js';
import type { RenderOptions } from '../../output/options.js';
import { Page, RISK_STYLES } from '../../output/text/page.js';
import { nameOf } from '../../resources/object.js';
import { groupBy, present } from '../../support/collections.js';
import { count, printable } from '../../support/words.js';

const valueText = (value: unknown) => (value === undefined ? '(not set)' : JSON.stringify(value));

/** Of a list that only grows or only shrinks, such as a node's taints, the entries that stay are left out. */
function changeText(field: Field): string {
  const { from, to } = field;
  const { gains = [], loses = [] } = (from && to ? listChange(field) : undefined) ?? {};
  if (gains.length > 0 === loses.length > 0) return `${valueText(from)} → ${valueText(to)}`;
  return `${gains.length > 0 ? 'gains' : 'loses'} ${[...gains, ...loses].map(valueText).join(', ')}`;
}

const fieldText = (field: Field) =>
  `${pathText(field.path)}: ${field.withheld ? 'changes; not shown, as it holds a credential' : changeText(field)}`;

function linesOf(edit: Edit): string[] {
  const { wanted, refusal, target } = edit;
  const fields = edit.fields.map(disclosed);
  const isLasting = !wanted || fields.some((field) => whyLasting(edit.target, field));
  return present([
    ...(wanted ? fields.map(fieldText) : ['is deleted']),
    refusal && `Cannot be done now: ${refusal}`,
    !refusal && isLasting && 'This cannot be undone.',
    !refusal && !honoursDryRun(target) && 'Not tried beforehand: cozystack-api would store a dry run.',
  ]);
}

function writeEdits(page: Page, { edits, again }: Task<Edit>): void {
  const real = edits.filter((edit) => edit.refusal || changesSomething(edit));
  // Objects that get the same change are listed together, above it.
  for (const same of groupBy(real, (edit) => linesOf(edit).join('\n')).values()) {
    for (const { target } of same) page.line(`     ${printable(nameOf(target))}`);
    for (const line of same[0] ? linesOf(same[0]) : []) page.line(`       ${page.paint(printable(line), 'cyan')}`);
  }
  const idle = count(edits.length - real.length, 'object');
  if (real.length < edits.length)
    page.line(`     ${again ? `${idle}: changed only if need be, when its turn comes.` : `${idle}: already so.`}`);
}

export const headingOf = ({ incident, title }: Pick<Job, 'incident' | 'title'>): string =>
  incident ? `${shortId(incident)}  ${title}` : title;

function writeJob(page: Page, job: Job<Edit>): void {
  page.gap();
  page.paragraph('', headingOf(job), { style: 'bold', hang: 2 });
  job.tasks.forEach((task, index) => {
    const tag = task.wait ? 'wait' : task.edits.length > 0 ? task.risk : 'by hand';
    const lead = `  ${index + 1}. ${page.paint(`[${tag}]`, RISK_STYLES[task.risk])} `;
    page.paragraph(lead, printable(task.description), { hang: 5 });
    writeEdits(page, task);
    if (task.leftOut) page.paragraph('     ', printable(`Left out: ${task.leftOut}.`));
  });
}

export function planText({ cluster, server, jobs, untreatable, remains, report }: FixPlan, options: RenderOptions) {
  const page = new Page(options);
  page.paragraph('', printable(`Plan for cluster ${cluster} at ${server}`), { style: 'bold' });
  for (const job of jobs) writeJob(page, job);
  const writeList = (heading: string, lines: readonly string[]) => {
    if (lines.length === 0) return;
    page.gap();
    page.paragraph('', heading, { style: 'bold' });
    for (const line of lines) page.paragraph('  - ', printable(line));
  };
  writeList(
    'These need a person:',
    untreatable.map(({ id, title }) => headingOf({ incident: id, title })),
  );
  if (untreatable.length > 0) page.line(`  For their steps: ${options.showCommand ?? 'cozy doctor show ID'}`);
  writeList('These cannot be undone:', remains);
  page.gap();
  if (jobs.length === 0) page.line(report ? 'There is nothing that fix can change.' : 'There is nothing to put back.');
  if (report?.notChecked.length)
    page.paragraph('', `${count(report.notChecked.length, 'check')} could not be completed; cozy doctor says why.`);
  return page.toString();
}
