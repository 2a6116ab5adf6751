import {
  apiPods,
  changesOf,
  expectedHash,
  invalidAnnotations,
  lastWrite,
  missedDeadline,
  serversOf,
  shapesOf,
  shortHash,
  stampedAt,
  stampOf,
} from '../../facts/platform/api-config.js';
import type { Change, Server } from '../../facts/platform/api-config.js';
import {
  API,
  componentOf,
  componentVersion,
  CONTROLLER,
  isAvailable,
  outageOf,
} from '../../facts/platform/components.js';
import { isUnready } from '../../facts/pods/readiness.js';
import { on } from '../../remedies/on.js';
import { logsOf, rollout, wake } from '../../remedies/platform/components.js';
import { describe } from '../../remedies/reads.js';
import { disruptive, step } from '../../remedies/step.js';
import type { ApplicationDefinition } from '../../resources/kinds/cozystack.js';
import type { Deployment } from '../../resources/kinds/workloads.js';
import { annotationOf } from '../../resources/object.js';
import { containerStatuses, podState } from '../../resources/pods.js';
import { isAtLeast } from '../../resources/version.js';
import { groupBy, unique } from '../../support/collections.js';
import { kubectl, placeholder } from '../../support/shell.js';
import { count, listOf, shorten } from '../../support/words.js';
import { causesOfPods } from '../pods/pod-causes.js';
import { findingsOn } from '../verdict.js';
import type { Context, Verdict } from '../verdict.js';
import { outageLink } from './components.js';

type Limits = 'settle' | 'startMargin' | 'rollout';

export interface Scene extends Context<Limits> {
  readonly api: Deployment;
  readonly definitions: readonly ApplicationDefinition[];
}

/** One way in which cozystack-api and the definitions disagree. */
export interface Signal extends Verdict {
  readonly concerns?: readonly ApplicationDefinition[];
}

const namesOf = (definitions: readonly ApplicationDefinition[]) => {
  const names = unique(definitions.map(({ metadata }) => metadata.name));
  return `${names.length > 1 ? 'definitions' : 'definition'} ${listOf(names, 3)}`;
};

export function invalidValue({ api, definitions, snapshot, version, upgradeTo }: Scene): Signal | undefined {
  const invalid = invalidAnnotations(definitions, componentVersion(api) ?? version);
  if (invalid.length === 0) return undefined;
  const fatal = invalid.filter((one) => one.fatal).map(({ definition }) => definition);
  const crashing = apiPods(snapshot).filter(
    (pod) =>
      fatal.length > 0 &&
      containerStatuses(pod).some(({ state, lastState }) => state?.terminated ?? lastState?.terminated),
  );
  const stopsTarget = upgradeTo && invalid.some(({ rule }) => isAtLeast(upgradeTo, rule.since));
  return {
    severity: fatal.length > 0 ? 'critical' : stopsTarget ? 'warning' : 'info',
    summary:
      fatal.length > 0
        ? `Every cozystack-api container that starts now exits on an invalid annotation of ${namesOf(fatal)}.`
        : `An invalid annotation of ${namesOf(invalid.map(({ definition }) => definition))} will stop cozystack-api after an upgrade.`,
    evidence: [
      ...invalid.map(
        ({ definition, key, value, rule, fatal }) =>
          `Definition ${definition.metadata.name} has ${key}="${shorten(value, 60)}", which must be ${rule.expected}${fatal ? '' : ` from ${rule.since} on`}.`,
      ),
      ...crashing.filter(isUnready).map((pod) => `Pod ${pod.metadata.name}: ${podState(pod)}`),
      fatal.length > 0 && 'The api has no readiness probe, so a rollout can replace working pods with crashing ones.',
    ],
    remedy: invalid.map(({ definition, key, rule }) =>
      step(
        `Before any restart, correct the value on ${definition.metadata.name}. If a chart sets it, correct it there too.`,
        on(definition, 'annotate')`--overwrite ${key}=${placeholder(rule.placeholder)}`,
      ),
    ),
    symptoms: crashing.map((pod) => findingsOn(pod, 'pods-failing')),
    concerns: fatal,
  };
}

export function wrongStamp({ api, definitions, snapshot, age, limits }: Scene, mayRoll: boolean): Signal | undefined {
  const stamp = stampOf(api);
  const written = lastWrite(definitions);
  if (!stamp || shapesOf(snapshot, stamp).length > 0 || (written && age(written) < limits.settle)) return undefined;
  const expected = expectedHash(snapshot);
  if (expected.doubt !== undefined) {
    return {
      severity: 'info',
      summary: `The config hash of cozystack-api cannot be verified: ${expected.doubt}.`,
      evidence: [`The stamped hash ${shortHash(stamp)} matches no known way to hash the definitions.`],
      remedy: [],
    };
  }
  const outage = outageOf(snapshot, CONTROLLER);
  return {
    severity: 'warning',
    summary:
      'cozystack-controller has not stamped the current definitions on cozystack-api, which still serves older ones.',
    evidence: [
      `The pod template has hash ${shortHash(stamp)}; the definitions give ${shortHash(expected.hash)}.`,
      outage,
    ],
    remedy: [
      outage && step('Learn why the controller does not run, and repair that.', describe(CONTROLLER)),
      !outage && step('Look for errors of the controller.', logsOf(CONTROLLER)),
      (mayRoll ? step : disruptive)(
        `${mayRoll ? 'Start' : 'Only once every value is valid, start'} the controller anew. It stamps the hash as it starts, and cozystack-api then rolls.`,
        wake(snapshot, CONTROLLER),
      ),
    ],
    // An incident shows only its root's remedy, and a repaired controller would roll the api onto the invalid value.
    causes: [mayRoll && outageLink(snapshot, CONTROLLER)],
  };
}

export function stuckRollout({ api, snapshot, age, ago, limits }: Scene, mayRoll: boolean): Signal | undefined {
  const stamp = stampOf(api);
  const old = serversOf(snapshot).filter(({ hash }) => hash !== stamp);
  const paused = api.spec?.paused;
  const why =
    (paused && 'is paused') ||
    (missedDeadline(api) && 'has passed its progress deadline') ||
    (age(stampedAt(api)) > limits.rollout && `has not finished in ${ago(stampedAt(api))}`);
  if (!stamp || old.length === 0 || !why) return undefined;
  const unready = apiPods(snapshot).filter(isUnready);
  return {
    severity: 'warning',
    summary: `The rollout of cozystack-api ${why}, so old definitions are still served by ${count(old.length, 'pod')}.`,
    evidence: [
      ...unready.map((pod) => `Pod ${pod.metadata.name} does not serve: ${podState(pod)}`),
      ...(api.status?.conditions ?? []).map(
        ({ type, status, message }) => type === 'ReplicaFailure' && status === 'True' && `No new pod: ${message}`,
      ),
      ...old.map(
        ({ pod, hash }) =>
          `Pod ${pod.metadata.name} serves hash ${shortHash(hash)}; the template has ${shortHash(stamp)}.`,
      ),
    ],
    remedy: [
      paused
        ? disruptive(
            `${mayRoll ? 'Resume' : 'Only once every value is valid, resume'} the rollout. The apps API may fail for seconds; workloads are untouched.`,
            rollout('resume', API),
          )
        : step(
            'Learn why the new pod does not run, and repair that. Another restart would stall the same way.',
            kubectl`-n ${API.namespace} describe pods -l app=${API.name}`,
          ),
    ],
    // With an invalid value the pods crash because of this finding, and not the other way round.
    causes: mayRoll && !paused ? [findingsOn(API, 'pods-failing'), ...causesOfPods(snapshot, unready)] : [],
  };
}

/** What a server's own hash leaves open: C and D cover the annotations, A and B only the specs. */
function missedBy({ hash, startedAt }: Server, changes: readonly Change[], { snapshot, age, limits }: Scene): Change[] {
  const shapes = shapesOf(snapshot, hash);
  if (shapes.includes('C') || shapes.includes('D')) return [];
  return changes.filter(
    ({ part, time }) =>
      (shapes.length === 0 || part === 'annotations') &&
      age(time) > limits.settle &&
      age(startedAt) - age(time) > limits.startMargin,
  );
}

function describeChanges(definition: ApplicationDefinition, changes: readonly Change[], { ago }: Scene): string[] {
  const { name } = definition.metadata;
  const creation = changes.find(({ part }) => part === 'creation');
  if (creation) return [`Definition ${name} was created ${ago(creation.time)} ago.`];
  return changes.map(({ annotations, manager = 'someone', time }) => {
    const set = annotations.map((key) => `${key}=${shorten(annotationOf(definition, key) ?? '', 60)}`);
    return `${manager} wrote definition ${name} ${ago(time)} ago, and may have changed ${listOf(set) || 'its spec'}.`;
  });
}

export function notLoaded(scene: Scene, mayRoll: boolean, isStuck: boolean): Signal | undefined {
  const { definitions, snapshot, ago } = scene;
  const changes = definitions.flatMap(changesOf);
  const stale = serversOf(snapshot)
    .map((server) => ({ ...server, missed: missedBy(server, changes, scene) }))
    .filter(({ missed }) => missed.length > 0);
  if (stale.length === 0) return undefined;
  const isHashKnown = ({ hash }: Server) => shapesOf(snapshot, hash).length > 0;
  const missed = groupBy(unique(stale.flatMap((server) => server.missed)), ({ definition }) => definition);
  const isCertain = stale.some((server) => server.missed.some(({ part }) => part === 'creation'));
  // A running controller of an unknown shape would have rolled the api for any write that mattered.
  const isLikely =
    isCertain ||
    stale.some(isHashKnown) ||
    expectedHash(snapshot).doubt === undefined ||
    !isAvailable(componentOf(snapshot, CONTROLLER));
  const concerns = [...missed.keys()];
  return {
    severity: isLikely ? 'warning' : 'info',
    summary: `cozystack-api started before the last write to ${namesOf(concerns)}, and ${isCertain ? 'has not' : 'may not have'} loaded it.`,
    evidence: [
      ...[...missed].flatMap(([definition, own]) => describeChanges(definition, own, scene)),
      stale.every(isHashKnown) &&
        'The hash still matches: this controller does not hash annotations, so nothing restarts the api.',
      ...stale.map(
        ({ pod, hash, startedAt }) =>
          `Pod ${pod.metadata.name} (hash ${shortHash(hash)}) read the definitions ${ago(startedAt)} ago.`,
      ),
    ],
    remedy: [
      !isStuck &&
        scene.api.spec?.paused &&
        disruptive(
          `${mayRoll ? 'Resume' : 'Only once every value is valid, resume'} the paused Deployment, which refuses a restart.`,
          rollout('resume', API),
        ),
      !isStuck &&
        disruptive(
          `${mayRoll ? 'Restart' : 'Only once every value is valid, restart'} the api, which reads definitions only as it starts. The apps API may fail for seconds; workloads are untouched.`,
          rollout('restart', API),
        ),
    ],
    concerns,
  };
}
