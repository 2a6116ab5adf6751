import { conditionOf } from '../../resources/conditions.js';
import {
  CONFIG_HASH,
  configHash,
  HASH_SHAPES,
  RELEASE_ANNOTATION_PREFIX,
  releaseAnnotationsOf,
  unlistedKeys,
} from '../../resources/config-hash.js';
import type { HashShape } from '../../resources/config-hash.js';
import { ApplicationDefinition } from '../../resources/kinds/cozystack.js';
import { Pod } from '../../resources/kinds/workloads.js';
import type { Deployment } from '../../resources/kinds/workloads.js';
import { annotationOf, isDeleting } from '../../resources/object.js';
import { isFinished } from '../../resources/pods.js';
import { isAtLeast } from '../../resources/version.js';
import type { Version } from '../../resources/version.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { latest } from '../../support/time.js';
import { API, componentOf, componentVersion, CONTROLLER } from './components.js';

const hashes = derived(
  (snapshot) => new Map(HASH_SHAPES.map((shape) => [shape, configHash(snapshot.all(ApplicationDefinition), shape)])),
);

/** The shapes under which the definitions give this hash. */
export const shapesOf = (snapshot: Snapshot, hash: string | undefined): HashShape[] =>
  HASH_SHAPES.filter((shape) => hashes(snapshot).get(shape) === hash);

/** What the installed controller should have stamped, or why that cannot be known. */
export const expectedHash = derived((snapshot): { hash: string; doubt?: undefined } | { doubt: string } => {
  const version = componentVersion(componentOf(snapshot, CONTROLLER));
  if (!version) return { doubt: 'the version of cozystack-controller is unknown' };
  if (!isAtLeast(version, '1.0.0') || isAtLeast(version, '1.6.3'))
    return { doubt: `cozystack-controller ${version.text} may hash them another way` };
  const [unlisted] = snapshot.all(ApplicationDefinition).flatMap(unlistedKeys);
  if (unlisted) return { doubt: `a definition has ${unlisted}, which this tool does not know` };
  return { hash: hashes(snapshot).get(isAtLeast(version, '1.6.0') ? 'B' : 'A') ?? '' };
});

export const shortHash = (hash: string | undefined): string => hash?.slice(0, 12) ?? 'none';

export const stampOf = (api: Deployment): string | undefined =>
  api.spec?.template?.metadata?.annotations?.[CONFIG_HASH] || undefined;

export const apiPods = (snapshot: Snapshot): readonly Pod[] => snapshot.withLabel(Pod, API.namespace, 'app', API.name);

export interface Server {
  readonly pod: Pod;
  readonly hash?: string;
  /** When it read the definitions: the container's start, not the pod's. */
  readonly startedAt?: string;
}

export function serversOf(snapshot: Snapshot): Server[] {
  return apiPods(snapshot).flatMap((pod) => {
    const statuses = pod.status?.containerStatuses ?? [];
    const running = (statuses.find(({ name }) => name === API.name) ?? statuses[0])?.state?.running;
    if (!running || isDeleting(pod) || isFinished(pod)) return [];
    return { pod, hash: annotationOf(pod, CONFIG_HASH), startedAt: running.startedAt };
  });
}

/** A write to a definition that cozystack-api has to be restarted for. */
export interface Change {
  readonly definition: ApplicationDefinition;
  readonly part: 'creation' | 'spec' | 'annotations';
  readonly time: string;
  readonly manager?: string;
  readonly annotations: readonly string[];
}

export function changesOf(definition: ApplicationDefinition): Change[] {
  const { creationTimestamp, managedFields = [] } = definition.metadata;
  const writes = managedFields.flatMap(({ time, manager, fieldsV1 }): Change[] => {
    const annotations = Object.keys(fieldsV1?.['f:metadata']?.['f:annotations'] ?? {})
      .map((field) => field.slice('f:'.length))
      .filter((key) => key.startsWith(RELEASE_ANNOTATION_PREFIX));
    if (!time || (annotations.length === 0 && !fieldsV1?.['f:spec'])) return [];
    return [{ definition, part: annotations.length > 0 ? 'annotations' : 'spec', time, manager, annotations }];
  });
  return creationTimestamp
    ? [{ definition, part: 'creation', time: creationTimestamp, annotations: [] }, ...writes]
    : writes;
}

export const lastWrite = (definitions: readonly ApplicationDefinition[]): string | undefined =>
  latest(
    definitions.flatMap(({ metadata }) => [
      metadata.creationTimestamp,
      metadata.deletionTimestamp,
      ...(metadata.managedFields ?? []).map(({ time }) => time),
    ]),
  );

export const stampedAt = (api: Deployment): string | undefined =>
  latest((api.metadata.managedFields ?? []).flatMap(({ manager, time }) => (manager === CONTROLLER.name ? time : [])));

export const missedDeadline = (api: Deployment): boolean =>
  conditionOf(api, 'Progressing')?.reason === 'ProgressDeadlineExceeded';

const TIMEOUT = {
  accepts: (value: string) => /^(\d+(\.\d+)?(ms|s|m|h))*$/.test(value),
  expected: 'a duration such as 15m or 1h30m',
};
const PARSED_AT_START = new Map([
  [`${RELEASE_ANNOTATION_PREFIX}helm-install-timeout`, { ...TIMEOUT, since: '1.4' }],
  [`${RELEASE_ANNOTATION_PREFIX}helm-upgrade-timeout`, { ...TIMEOUT, since: '1.5' }],
  [
    `${RELEASE_ANNOTATION_PREFIX}helm-install-disable-wait`,
    {
      accepts: (value: string) => /^(true|false|)$/i.test(value.trim()),
      expected: 'true or false',
      since: '1.6',
    },
  ],
]);

/** Values on which cozystack-api exits as it starts. It is `fatal` unless this version is too old to read it. */
export function invalidAnnotations(definitions: readonly ApplicationDefinition[], version: Version | undefined) {
  return definitions.flatMap((definition) =>
    releaseAnnotationsOf(definition).flatMap(([key, value]) => {
      const rule = PARSED_AT_START.get(key);
      if (!rule || rule.accepts(value)) return [];
      return { definition, key, value, rule, fatal: !version || isAtLeast(version, rule.since) };
    }),
  );
}
