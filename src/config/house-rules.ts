import * as v from 'valibot';
import type { Check } from '../checks/check.js';
import { statusCheck } from '../checks/status.js';
import type { Run } from '../facts/run.js';
import { step } from '../remedies/step.js';
import { isOffLimits } from '../resources/foreign-kinds.js';
import { broken, HEALTHY, resting, statusWrittenAt, unanswered, working } from '../resources/health.js';
import type { Health } from '../resources/health.js';
import { definedKind } from '../resources/kind.js';
import type { Kind } from '../resources/kind.js';
import { kindIdOf, nameOf } from '../resources/object.js';
import type { KubeObject } from '../resources/object.js';
import { groupBy, present } from '../support/collections.js';
import { messageOf } from '../support/errors.js';
import { formatTime, latest } from '../support/time.js';
import { shorten } from '../support/words.js';
import { expression } from './expression.js';
import type { Expression } from './expression.js';
import { duration, flag, listOfAll, mapOf, matching, parseFile, refusal, refusing, severity, text } from './fields.js';
import { houseKind, keeps } from './house-kinds.js';
import { API_VERSION, KIND, NAME, RUNBOOK } from './house-rule-fields.js';

const condition = v.optional(expression('bool'));

const FIELDS = mapOf(
  {
    name: matching(NAME, 'a short name of lower-case letters, digits and dashes'),
    apiVersion: matching(API_VERSION, 'a group and a version, such as apps/v1'),
    kind: matching(KIND, 'a kind, such as Deployment'),
    plural: v.optional(matching(NAME, 'a lower-case plural, as kubectl api-resources prints it')),
    clusterScoped: v.optional(flag),
    resting: condition,
    inProgress: condition,
    failed: condition,
    current: condition,
    since: v.optional(expression('string', 'google.protobuf.Timestamp')),
    detail: v.optional(expression('string')),
    message: text,
    runbook: v.optional(matching(RUNBOOK, 'an http or https address')),
    severity: v.optional(severity, 'warning'),
    grace: v.optional(duration()),
    working: v.optional(duration()),
  },
  {
    required: {
      name: "It makes the check's id: house-NAME.",
      apiVersion: 'Name the objects to judge by apiVersion and kind.',
      kind: 'Name the objects to judge by apiVersion and kind.',
      message: 'Say what is wrong, for whoever is paged.',
    },
  },
);
type Rule = v.InferOutput<typeof FIELDS>;

const pathsOf = (rule: Rule) =>
  present([rule.resting, rule.inProgress, rule.failed, rule.current, rule.since, rule.detail]).flatMap(
    ({ paths }) => paths,
  );

function faultOf(rule: Rule): string | undefined {
  if (!rule.failed && !rule.current) return refusal('would never report anything', 'Give it failed, current or both.');
  if (isOffLimits(rule) || kindIdOf(rule) === 'ConfigMap')
    return refusal(`names ${rule.kind}, which the doctor does not list`, 'For an application, judge its HelmRelease.');
  const { shape } = definedKind(kindIdOf(rule)) ?? houseKind(rule, pathsOf(rule));
  const dropped = pathsOf(rule).find((path) => !keeps(shape, path));
  return (
    dropped &&
    refusal(
      `reads ${dropped.join('.')}, which the doctor does not keep of a ${rule.kind}`,
      'The objects in a bundle (cozy doctor bundle) show what it keeps.',
    )
  );
}

const RULES = v.pipe(
  listOfAll(v.pipe(FIELDS, refusing(faultOf))),
  refusing((rules: Rule[]) => {
    const twice = [...groupBy(rules, ({ name }) => name)].find(([, named]) => named.length > 1);
    return twice && refusal(`has two rules named ${twice[0]}`, 'Give each a name of its own.');
  }),
);

/** The order is that of Flux's healthCheckExprs. */
function judge(rule: Rule, object: KubeObject, { now }: Run): Health {
  const holds = (test: Expression | undefined) => {
    const answer = test?.evaluate(object, now) ?? false;
    if (typeof answer !== 'boolean') throw new Error(`${test?.source} is neither true nor false`);
    return answer;
  };
  if (holds(rule.resting)) return resting('resting');
  const isAtWork = holds(rule.inProgress);
  const hasFailed = !isAtWork && holds(rule.failed);
  if (!isAtWork && !hasFailed && (!rule.current || holds(rule.current))) return HEALTHY;
  const given = rule.since?.evaluate(object, now);
  const transitions = (object.status?.conditions ?? []).map(({ lastTransitionTime }) => lastTransitionTime);
  const since =
    latest([given instanceof Date ? formatTime(given.getTime()) : typeof given === 'string' ? given : undefined]) ??
    latest(transitions) ??
    statusWrittenAt(object);
  const detail = rule.detail?.evaluate(object, now);
  const details = { means: `breaks the house rule ${rule.name}`, facts: typeof detail === 'string' ? [detail] : [] };
  return hasFailed
    ? broken(rule.message, since, details)
    : working(rule.message, since ?? object.metadata.creationTimestamp, {
        ...details,
        ...(rule.severity === 'critical' && { isOutage: true }),
      });
}

function checkOf(rule: Rule, kind: Kind): Check {
  const { name, message, runbook } = rule;
  const check = statusCheck({
    id: `house-${name}`,
    area: 'applications',
    title: shorten(message, 48),
    explanation: {
      detects: `A ${rule.kind} that breaks the house rule ${name}.`,
      why: message,
      lookAlikes: 'None that the rule names.',
      remedy: runbook ?? 'The rule names no runbook.',
      never: 'Nothing that the rule names.',
    },
    kinds: [kind],
    health(object, run) {
      try {
        return judge(rule, object, run);
      } catch (error) {
        if (object.status || !pathsOf(rule).some(([part]) => part === 'status')) throw error;
        return unanswered(object);
      }
    },
    severity: rule.severity,
    grace: rule.grace,
    working: rule.working,
    pods: 'owned',
    cure: (object) => [runbook && step(`Follow the runbook for ${nameOf(object)}: ${runbook}`)],
  });
  return {
    ...check,
    subjects(context) {
      if (context.snapshot.coverage(kind).state === 'absent')
        context.note(`The house rule ${name} judged nothing: the cluster serves no ${kind.resource}.`);
      return check.subjects(context);
    },
    examine(object, context) {
      try {
        return check.examine(object, context);
      } catch (error) {
        // A rule that cannot be evaluated must not pass for health.
        context.notChecked(`the rule cannot be evaluated for every ${rule.kind}: ${messageOf(error)}`);
        return undefined;
      }
    },
  };
}

/** The `rules` of a configuration file, as checks. */
export function readHouseRules(content: unknown, file: string): Check[] {
  const { rules } = parseFile(v.object({ rules: RULES }), content, file);
  return [...groupBy(rules, kindIdOf)].flatMap(([id, ofKind]) => {
    const kind = definedKind(id) ?? houseKind(Object.assign({}, ...ofKind) as Rule, ofKind.flatMap(pathsOf));
    return ofKind.map((rule) => checkOf(rule, kind));
  });
}
