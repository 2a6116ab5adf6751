import {
  apiPods,
  expectedHash,
  invalidAnnotations,
  lastWrite,
  shapesOf,
  shortHash,
  stampOf,
} from '../../facts/platform/api-config.js';
import { API_CONFIG } from '../../facts/platform/api-restart.js';
import { API, componentVersion, CONTROLLER, outageOf } from '../../facts/platform/components.js';
import { isUnready } from '../../facts/pods/readiness.js';
import { logsOf, wakeSteps } from '../../remedies/platform/components.js';
import { mendAnnotation } from '../../remedies/platform/definitions.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import type { StepOptions } from '../../remedies/step.js';
import type { ApplicationDefinition } from '../../resources/kinds/cozystack.js';
import type { Deployment } from '../../resources/kinds/workloads.js';
import { containerStatuses, podState } from '../../resources/pods.js';
import { isAtLeast } from '../../resources/version.js';
import { unique } from '../../support/collections.js';
import { listOf, shorten } from '../../support/words.js';
import { findingsOn } from '../verdict.js';
import type { Context, Verdict } from '../verdict.js';
import { logAbout, outageLink } from './components.js';

export interface Scene extends Context<keyof typeof API_CONFIG.thresholds> {
  readonly api: Deployment;
  readonly definitions: readonly ApplicationDefinition[];
}

/** One way in which cozystack-api and the definitions disagree. */
export interface Signal extends Verdict {
  readonly concerns?: readonly ApplicationDefinition[];
}

export const namesOf = (definitions: readonly ApplicationDefinition[]) => {
  const names = unique(definitions.map(({ metadata }) => metadata.name));
  return `${names.length > 1 ? 'definitions' : 'definition'} ${listOf(names, 3)}`;
};

/** The condition on whatever starts new api pods, while an annotation would stop them. */
export const onceValid = (mayRoll: boolean): StepOptions => ({
  onlyIf: !mayRoll && 'every annotation of the definitions is valid by now',
});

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
    since: fatal.length > 0 ? lastWrite(fatal) : undefined,
    remedy: invalid.map(mendAnnotation),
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
      outage
        ? step('Find out why cozystack-controller does not run, and repair that.', describe(CONTROLLER))
        : step('Look for errors in the log of cozystack-controller.', logsOf(CONTROLLER)),
      ...wakeSteps(snapshot, CONTROLLER, 'It stamps the hash as it starts, and cozystack-api then rolls.', {
        ...onceValid(mayRoll),
      }),
    ],
    since: written,
    logs: [!outage && logAbout(CONTROLLER, API)],
    // An incident shows only its root's remedy, and a repaired controller would roll the api onto the invalid value.
    causes: [mayRoll && outageLink(snapshot, CONTROLLER)],
  };
}
