import { keyOf, nameOf } from '../resources/object.js';
import { applyTask } from './apply.js';
import type { Writer } from './apply.js';
import { waitFor } from './goals.js';
import { changesSomething, rehearse } from './plan.js';
import type { Edit, Job, Task } from './plan.js';

export interface Result {
  readonly task: Task<Edit>;
  /** Its place in the job, from 1. */
  readonly number: number;
  /** `passed`: a wait that nothing needed. `left`: it was not tried. */
  readonly state: 'done' | 'passed' | 'left' | 'failed';
  readonly changed: number;
  /** A clause, unless it is done. */
  readonly why?: string;
}

/** Whoever answers for the run: a person at a terminal, or the flags. */
export interface Attendant {
  /** Undefined to go ahead; else why not. For a person's own task, it asks whether they have done it. */
  objectTo(task: Task<Edit>, number: number): Promise<string | undefined>;
  progress<T>(title: string, work: (onProgress?: (status: string) => void) => Promise<T>): Promise<T>;
  tell(result: Result): void;
}

export interface Runner extends Writer {
  readonly attendant: Attendant;
  /** `--wait`, which bounds each wait. With 0, a wait is kept only where a later change needs it. */
  readonly patience?: number;
}

type Outcome = Pick<Result, 'state' | 'why'> & { changed?: number };

const left = (why: string): Outcome => ({ state: 'left', why });
const builds = ({ edits, standsAlone }: Task<Edit>) => edits.length > 0 && !standsAlone;

async function runChange(runner: Runner, job: Job<Edit>, planned: Task<Edit>, number: number): Promise<Outcome> {
  const { objects, attendant } = runner;
  // An earlier step may have lifted the refusal, as when it brought a webhook back. Or it was to do this one's work.
  const isInDoubt = (edit: Edit) => edit.refusal || (edit.followsAnother && !planned.again && !changesSomething(edit));
  const edits = await Promise.all(
    planned.edits.map(async (edit) => (isInDoubt(edit) ? rehearse(objects, edit) : edit)),
  );
  const refused = edits.find(({ refusal }) => refusal);
  if (refused) return { state: 'failed', why: `${nameOf(refused.target)}: ${refused.refusal}` };
  const task = { ...planned, edits };
  if (!task.again && !edits.some(changesSomething)) return { state: 'done' };
  const objection = await attendant.objectTo(task, number);
  if (objection) return left(objection);
  const { changed, failure } = await attendant.progress(`Step ${number}`, (onProgress) =>
    applyTask(runner, task, job.incident, onProgress),
  );
  return { state: failure ? 'failed' : 'done', changed, why: failure };
}

async function runWait(runner: Runner, { wait }: Task<Edit>, number: number, later: readonly Task<Edit>[]) {
  const { objects, attendant, patience } = runner;
  // A stopgap is taken back only once its object has recovered, as a fence when the node is Ready.
  const awaited = new Set(wait?.targets.map(keyOf));
  const undoes = ({ edits }: Task<Edit>) => patience !== 0 && edits.some(({ target }) => awaited.has(keyOf(target)));
  const isNeeded = later.some((task) => undoes(task) || (builds(task) && (patience !== 0 || !task.again)));
  // The verification that follows asks more than a last wait would, but it cannot see a rollout that is under way.
  if (!wait || wait.goal.is === 'resolved' || !(isNeeded || (wait.goal.is === 'rollout' && patience !== 0)))
    return { state: 'passed' } as const;
  const timeout = Math.min(wait.timeout, patience || Infinity);
  const why = await attendant.progress(`Step ${number}: waiting`, (onProgress) =>
    waitFor(objects, { ...wait, timeout }, onProgress),
  );
  return { state: why ? 'failed' : 'done', why } as const;
}

/** Takes a job's tasks in order. After one is left, only those that stand alone are taken; after a failure, none. */
export async function runJob(runner: Runner, job: Job<Edit>): Promise<Result[]> {
  const results: Result[] = [];
  const outcomeOf = async (task: Task<Edit>, number: number): Promise<Outcome> => {
    const failed = results.find(({ state }) => state === 'failed');
    const lacking = failed ?? (task.standsAlone ? undefined : results.find(({ state }) => state === 'left'));
    const later = job.tasks.slice(number);
    // A wait belongs to the step before it, which may have run although an earlier one was left.
    const isIdle = failed ?? results.findLast((result) => !result.task.wait)?.state === 'left';
    if (task.wait) return isIdle ? { state: 'passed' } : runWait(runner, task, number, later);
    if (lacking) return left(`it follows step ${lacking.number}`);
    if (task.edits.length > 0) return runChange(runner, job, task, number);
    if (task.leftOut) return left(`fix may not change ${task.leftOut}`);
    const objection = later.some(builds) ? await runner.attendant.objectTo(task, number) : 'it needs a person';
    return objection ? left(objection) : { state: 'done' };
  };
  for (const [index, task] of job.tasks.entries()) {
    const result = { task, number: index + 1, changed: 0, ...(await outcomeOf(task, index + 1)) };
    results.push(result);
    runner.attendant.tell(result);
  }
  return results;
}

/** Why flags alone may not take a task, if so. */
export function objectionOfFlags({ edits, risk, onlyIf }: Task<Edit>, allowsDisruptive: boolean): string | undefined {
  if (edits.length === 0) return 'it needs a person';
  if (risk === 'destructive') return 'it can lose data, so it runs only at a terminal, without --yes';
  if (onlyIf) return 'a person must confirm its condition';
  return risk === 'disruptive' && !allowsDisruptive ? 'it is disruptive; add --allow disruptive' : undefined;
}
