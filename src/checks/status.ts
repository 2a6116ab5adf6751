import { downPodsOf, podsBehind } from '../facts/applications/operators.js';
import { areRebooting, podFact } from '../facts/pods/pod-state.js';
import { unreadyOf } from '../facts/pods/readiness.js';
import type { Run } from '../facts/run.js';
import { lookAt, wakeOperator } from '../remedies/applications/operators.js';
import { isStale, isTrouble, UNKNOWN } from '../resources/health.js';
import type { Health, Trouble } from '../resources/health.js';
import { Pod } from '../resources/kinds/workloads.js';
import { isDeleting, nameOf, refOf } from '../resources/object.js';
import type { KubeObject } from '../resources/object.js';
import { need } from '../snapshot/needs.js';
import { releaseRefOf, withDescendants } from '../snapshot/relations.js';
import { siblingsGroup } from '../verdicts/applications/siblings.js';
import { causesOfPods, POD_CAUSE_NEEDS } from '../verdicts/pods/pod-causes.js';
import { findingsOn } from '../verdicts/verdict.js';
import type { Context, Severity, Verdict } from '../verdicts/verdict.js';
import type { Check } from './check.js';
import type { StatusRow } from './status-row.js';

type Scene = Context<'grace' | 'working'>;

export interface StatusCheck extends Check {
  readonly row: StatusRow;
}

export const isStatusCheck = (check: Check): check is StatusCheck => 'row' in check;

const MOST_PODS_SHOWN = 4;
// A longer message may be cut short there, so the evidence repeats it.
const LONGEST_IN_SUMMARY = 160;

export function healthBy<S extends KubeObject>(row: StatusRow<S>, object: S, run: Run): Health {
  const isBehind = !row.observesOnSuccess && isStale(object, object.status ?? {});
  return isBehind || isDeleting(object) ? UNKNOWN : row.health(object, run);
}

/** An undated error is reported at once, unless the object itself is younger than the grace. */
function timingOf(object: KubeObject, { state, since, isFinal }: Trouble, { age, limits }: Scene) {
  if (state === 'working' || isFinal) return { since };
  const { creationTimestamp } = object.metadata;
  const start = since ?? (age(creationTimestamp) < limits.grace ? creationTimestamp : undefined);
  return start ? { since: start, grace: limits.grace } : {};
}

function severityOf(usual: Severity, { state, isOutage }: Trouble): Severity {
  if (isOutage !== undefined) return isOutage ? 'critical' : 'warning';
  return state === 'working' && usual === 'critical' ? 'warning' : usual;
}

function summaryOf(object: KubeObject, { state, means, message, since }: Trouble, { ago }: Scene): string {
  const what = state === 'broken' ? (means ?? 'is failing') : `${means ?? 'is still not ready'} after ${ago(since)}`;
  return `${nameOf(object)} ${what}: ${message.trim().replace(/\.$/, '')}.`;
}

function verdictOn<S extends KubeObject>(row: StatusRow<S>, object: S, trouble: Trouble, scene: Scene) {
  const { snapshot } = scene;
  const { controller, pods } = row;
  const down = pods ? unreadyOf(podsBehind(snapshot, object, pods === 'owned' ? undefined : pods(object))) : [];
  const severity = severityOf(row.severity, trouble);
  if (severity !== 'critical' && areRebooting(down, scene)) return undefined;
  const operatorPods = controller ? downPodsOf(controller, scene) : [];
  const parentRef = row.parent?.(object, scene);
  const parent = parentRef && snapshot.find(parentRef);
  const added = row.adds?.(object, trouble, scene) ?? {};
  const remedy = [
    ...(row.cure?.(object, trouble, scene) ?? []),
    ...lookAt(object, down[0], controller),
    ...(trouble.isOverlooked && controller && down.length === 0 ? wakeOperator(object, controller, snapshot) : []),
  ];
  return {
    ...added,
    ...timingOf(object, trouble, scene),
    severity,
    summary: summaryOf(object, trouble, scene),
    evidence: [
      trouble.message.length > LONGEST_IN_SUMMARY && trouble.message,
      ...(trouble.facts ?? []),
      ...(added.evidence ?? []),
      ...down.slice(0, MOST_PODS_SHOWN).map(podFact),
      operatorPods.length > 0 && `No pod of ${controller?.name} is Ready, so this status may be out of date.`,
    ],
    logs: [
      ...(added.logs ?? []),
      controller && {
        of: 'controller',
        namespace: controller.namespace,
        labels: controller.labels,
        container: controller.container,
        about: refOf(object),
      },
    ],
    remedy,
    causes: [
      ...(added.causes ?? []),
      ...causesOfPods(snapshot, [...down, ...operatorPods, ...(parent ? unreadyOf(podsBehind(snapshot, parent)) : [])]),
      // A workload that is refused its pods has none to link to.
      ...(pods ? withDescendants(snapshot, object).slice(1) : []).map(
        (child) => !Pod.is(child) && findingsOn(child, 'pods-failing'),
      ),
      findingsOn(parentRef),
    ],
    // A release that waits on the object links to it from its own side.
    symptoms: [...(added.symptoms ?? []), pods && findingsOn(releaseRefOf(object), 'app-false-ready')],
    ...(parentRef && {
      group: siblingsGroup(row.id, parentRef, remedy),
      columns: { Name: `${object.kind} ${object.metadata.name}`, Status: trouble.message },
    }),
  } satisfies Verdict;
}

/** Makes a row of the table of operator health into a check. */
export function statusCheck<S extends KubeObject>(row: StatusRow<S>): StatusCheck {
  const { id, area, title, explanation, kinds, controller, requires, consults = [] } = row;
  const check: Check<S, 'grace' | 'working'> = {
    id,
    area,
    title,
    explanation,
    examines: kinds.map((kind) => need(kind)),
    requires,
    consults: [
      ...consults,
      ...(row.pods || row.parent || controller ? POD_CAUSE_NEEDS : []),
      ...(controller
        ? [{ kind: Pod, namespace: controller.namespace, labels: controller.labels, explains: kinds }]
        : []),
    ],
    thresholds: {
      grace: { default: row.grace ?? '5m', meaning: 'How long it may show an error before that is an alarm.' },
      working: { default: row.working ?? '30m', meaning: 'How long it may be at work without showing an error.' },
    },
    subjects: ({ snapshot }) => kinds.flatMap((kind) => snapshot.all(kind)),
    examine(object, scene) {
      const health = healthBy(row, object, scene);
      if (!isTrouble(health)) return undefined;
      const isInTime = health.state === 'working' && (!health.since || scene.age(health.since) < scene.limits.working);
      return isInTime ? undefined : verdictOn(row, object, health, scene);
    },
  };
  return { ...check, row: row as unknown as StatusRow };
}
