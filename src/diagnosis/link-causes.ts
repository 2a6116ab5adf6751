import type { CheckId } from '../verdicts/ids/index.js';
import { keyOf } from '../resources/object.js';
import { getOrAdd, groupBy, present, reachable, unique } from '../support/collections.js';
import { isLoud } from '../verdicts/verdict.js';
import type { Link } from '../verdicts/verdict.js';
import { draftsByObject } from './draft.js';
import type { Draft } from './draft.js';

/** Turns the links of verdicts into `causes`, with no cycle, and raises what causes worse. */
export function linkCauses(drafts: readonly Draft[]): void {
  const byObject = draftsByObject(drafts);
  const resolve = ({ object, checks }: Link) =>
    (byObject.get(keyOf(object)) ?? []).filter(({ check }) =>
      checks.length > 0 ? checks.includes(check.id) : !check.advisory,
    );
  const connect = (cause: Draft, symptom: Draft) => {
    // A mere note does not explain a fault. But Helm makes hooks anew at each attempt, so theirs are always young.
    const isRemade = cause.early && symptom.check.area === 'releases';
    if (cause !== symptom && (isLoud(cause) || !isLoud(symptom) || isRemade)) symptom.causes.push(cause);
  };
  for (const draft of drafts) {
    for (const cause of present(draft.verdict.causes ?? []).flatMap(resolve)) connect(cause, draft);
    for (const symptom of present(draft.verdict.symptoms ?? []).flatMap(resolve)) connect(draft, symptom);
  }
  for (const draft of drafts) draft.causes = unique(draft.causes);
  dropCycles(drafts);
  escalate(drafts);
}

/**
 * Drops each link that would close a cycle, and returns the findings with causes before their symptoms.
 * The walk keeps its own stack, since a chain of dependencies can be of any length.
 */
export function dropCycles(drafts: readonly Draft[]): Draft[] {
  const done = new Set<Draft>();
  const onPath = new Set<Draft>();
  for (const start of drafts) {
    const stack = [start];
    for (let draft = stack.at(-1); draft; draft = stack.at(-1)) {
      if (done.has(draft) || onPath.has(draft)) {
        onPath.delete(draft);
        done.add(draft);
        stack.pop();
      } else {
        onPath.add(draft);
        draft.causes = draft.causes.filter((cause) => !onPath.has(cause));
        for (const cause of draft.causes) stack.push(cause);
      }
    }
  }
  return [...done];
}

function escalate(drafts: readonly Draft[]): void {
  const candidates = drafts.filter((draft) => draft.severity === 'warning' && draft.verdict.criticalIfCausing);
  const byCheck = groupBy(drafts.filter(isLoud), (draft) => draft.check.id);
  const ancestors = new Map<string, Set<Draft>>();
  const causesOf = (id: CheckId) =>
    getOrAdd(ancestors, id, () =>
      reachable(
        (byCheck.get(id) ?? []).flatMap(({ causes }) => causes),
        ({ causes }) => causes,
      ),
    );
  for (const draft of candidates) {
    if (draft.verdict.criticalIfCausing?.some((id) => causesOf(id).has(draft))) draft.severity = 'critical';
  }
}
