import { expectedHash, missedDeadline, shapesOf, shortHash, stampOf } from '../../facts/platform/api-config.js';
import type { Change, Server } from '../../facts/platform/api-config.js';
import { apiRestartOf } from '../../facts/platform/api-restart.js';
import { API, componentOf, CONTROLLER, isAvailable } from '../../facts/platform/components.js';
import { staleServers } from '../../facts/platform/stale-servers.js';
import { reloadApi, resumeApi, unstickApi } from '../../remedies/platform/api-restart.js';
import { isReady } from '../../resources/conditions.js';
import type { ApplicationDefinition } from '../../resources/kinds/cozystack.js';
import { Node } from '../../resources/kinds/node.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { annotationOf } from '../../resources/object.js';
import { podState } from '../../resources/pods.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy, unique } from '../../support/collections.js';
import { earliest } from '../../support/time.js';
import { count, listOf, shorten } from '../../support/words.js';
import { causesOfPods } from '../pods/pod-causes.js';
import { findingsOn } from '../verdict.js';
import { namesOf, onceValid } from './config-signals.js';
import type { Scene, Signal } from './config-signals.js';

/** The api tolerates every taint, so the scheduler also picks a node that is down, and may again. */
function placeOf(pod: Pod, snapshot: Snapshot): string | undefined {
  const node = snapshot.get(Node, undefined, pod.spec?.nodeName);
  return node && !isReady(node)
    ? `It was placed on node ${node.metadata.name}, which is not Ready. cozystack-api tolerates every taint, so its next pod can land there too, until the node is back or deleted.`
    : undefined;
}

export function stuckRollout(scene: Scene, mayRoll: boolean): Signal | undefined {
  const { api, snapshot, ago } = scene;
  const restart = apiRestartOf(scene);
  if (!restart || restart.state === 'rolling' || restart.old.length === 0) return undefined;
  const { state, since, old, unready } = restart;
  const stamp = stampOf(api);
  const why =
    state === 'paused'
      ? 'is paused'
      : missedDeadline(api)
        ? 'has passed its progress deadline'
        : `has not finished in ${ago(since)}`;
  return {
    severity: 'warning',
    summary: `The rollout of cozystack-api ${why}, so old definitions are still served by ${count(old.length, 'pod')}.`,
    since,
    evidence: [
      ...unready.flatMap((pod) => [
        `Pod ${pod.metadata.name} does not serve: ${podState(pod)}`,
        placeOf(pod, snapshot),
      ]),
      ...(api.status?.conditions ?? []).map(
        ({ type, status, message }) => type === 'ReplicaFailure' && status === 'True' && `No new pod: ${message}`,
      ),
      ...old.map(({ pod, hash, startedAt }) =>
        stamp && hash !== stamp
          ? `Pod ${pod.metadata.name} serves hash ${shortHash(hash)}; the template has ${shortHash(stamp)}.`
          : `Pod ${pod.metadata.name} is from before the restart, and read the definitions ${ago(startedAt)} ago.`,
      ),
    ],
    remedy: [state === 'paused' ? resumeApi(onceValid(mayRoll)) : unstickApi(scene)],
    // With an invalid value the pods crash because of this finding, and not the other way round.
    causes: mayRoll && state === 'stuck' ? [findingsOn(API, 'pods-failing'), ...causesOfPods(snapshot, unready)] : [],
  };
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

export function notLoaded(scene: Scene, mayRoll: boolean): Signal | undefined {
  const { snapshot, ago } = scene;
  const stale = staleServers(scene);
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
  const leaving = new Set(apiRestartOf(scene)?.old.map(({ pod }) => pod));
  const isBeingReplaced = stale.every(({ pod }) => leaving.has(pod));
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
    since: earliest([...missed.values()].flat().map(({ time }) => time)),
    settling: isBeingReplaced,
    remedy: isBeingReplaced
      ? []
      : reloadApi(scene, 'which reads the definitions only as it starts', onceValid(mayRoll)),
    concerns,
  };
}
