import {
  describeRequirement,
  describeTaint,
  isConditionTaint,
  isControlPlaneTaint,
} from '../../facts/pods/node-rules.js';
import type { Obstacle } from '../../facts/pods/obstacles.js';
import { DEFAULT_SCHEDULER } from '../../facts/pods/placement.js';
import type { Placement } from '../../facts/pods/placement.js';
import type { Node } from '../../resources/kinds/node.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { nameOf } from '../../resources/object.js';
import { present, unique } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { removeTaint, uncordon } from '../changes.js';
import { describe, get, list } from '../reads.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';

/** Whose pod it is, and where that one's settings are changed: `the values of the Redis application q`. */
export interface Placed {
  readonly pod: Pod;
  readonly name: string;
  readonly settings: string;
}

const MOST_OBSTACLES = 3;
const MOST_UNCORDONS = 4;

type Of<Type extends Obstacle['type']> = Obstacle & { type: Type };

const named = (nodes: readonly Node[]) =>
  `${nodes.length === 1 ? 'node' : 'nodes'} ${listOf(nodes.map(({ metadata }) => metadata.name))}`;

function forLabels({ type, unmet }: Of<'selector' | 'affinity'>, { name, settings }: Placed): Step[] {
  const keys = unique(present(unmet.map(({ key }) => key)));
  const asked = listOf(unmet.map(describeRequirement)) || 'what it asks for';
  return [
    step(
      `Compare the nodes' labels with the node ${type} of ${name}.`,
      keys.length > 0 ? list('nodes')`-L ${keys.join(',')}` : list('nodes')`--show-labels`,
    ),
    disruptive(`Correct the node ${type} of ${name} in ${settings}, or label a node that really offers ${asked}.`),
  ];
}

function forTaint({ nodes, taint }: Of<'taint'>, { name, settings }: Placed): Maybe<Step>[] {
  const [first] = nodes;
  const { key, effect } = taint ?? {};
  if (!first || !taint || !key || (effect !== 'NoSchedule' && effect !== 'NoExecute'))
    return [
      step(
        `See which taints keep ${name} off the nodes.`,
        list('nodes')`-o custom-columns=NAME:.metadata.name,TAINTS:.spec.taints`,
      ),
    ];
  const words = describeTaint(taint);
  if (isConditionTaint(taint))
    return [
      step(
        `Repair ${named(nodes)}: a controller holds the taint ${words} for as long as the fault lasts.`,
        describe(first),
      ),
    ];
  return [
    !isControlPlaneTaint(taint) &&
      step(`Remove the taint ${words} from ${named(nodes)}.`, removeTaint(nodes, { key, effect }), {
        onlyIf: `the taint ${key} is no longer meant to keep pods away`,
        standsAlone: true,
      }),
    disruptive(`Give ${name} a toleration of the taint ${words} in ${settings}.`, undefined, {
      onlyIf: `${name} belongs on ${named(nodes)}`,
    }),
  ];
}

function forResources({ resource, never, room }: Of<'resources'>, { name, settings }: Placed): Step[] {
  const offered = list(
    'nodes',
  )`-o ${`custom-columns=NAME:.metadata.name,ALLOCATABLE:.status.allocatable.${resource.replaceAll('.', '\\.')}`}`;
  const see = step(`See how much ${resource} each node offers.`, offered);
  if (resource === 'pods') return [see, step(`Add a node for ${name}, or raise the kubelet's maxPods.`)];
  if (resource.includes('/'))
    return [see, step(`Repair the device plugin that offers ${resource}, or free such a device for ${name}.`)];
  const more = never ? `Add a node with more ${resource}` : `Free ${resource} on a node or add a node`;
  const less = `lower its ${resource} request${room ? ` to ${room} or less` : ''} in ${settings}`;
  return [disruptive(`${more} for ${name}, or ${less} if it can work with that.`), see];
}

function forClaims({ state, claims }: Of<'claim'>, { pod, name }: Placed): Step[] {
  const { namespace } = pod.metadata;
  const [first] = claims;
  const all = list('persistentvolumeclaims', namespace)``;
  if (!first) return [step(`See which claim of ${name} has no volume.`, all)];
  const claim = PersistentVolumeClaim.ref(namespace, first);
  if (state === 'missing')
    return [step(`Restore ${nameOf(claim)}, or correct the claim's name in ${name}. A new claim starts empty.`, all)];
  const question = state === 'unbound' ? 'has no volume' : 'is being deleted, and what still holds it';
  return [step(`Read why ${nameOf(claim)} ${question}.`, describe(claim))];
}

function stepsFor(obstacle: Obstacle, placed: Placed): Maybe<Step>[] {
  const { pod, name, settings } = placed;
  const neighbours = list('pods', pod.metadata.namespace)`-o wide`;
  switch (obstacle.type) {
    case 'selector':
    case 'affinity':
      return forLabels(obstacle, placed);
    case 'taint':
      return forTaint(obstacle, placed);
    case 'resources':
      return forResources(obstacle, placed);
    case 'claim':
      return forClaims(obstacle, placed);
    case 'cordon':
      return obstacle.nodes.length === 0
        ? [
            step(
              `See which nodes are cordoned, and uncordon one for ${name} once its maintenance is over.`,
              list('nodes')``,
            ),
          ]
        : // One step a node, as each may be cordoned for a reason of its own.
          obstacle.nodes.slice(0, MOST_UNCORDONS).map((node) =>
            step(`Uncordon ${named([node])}.`, uncordon(node), {
              onlyIf: `the maintenance of ${named([node])} is over`,
              standsAlone: true,
            }),
          );
    case 'down':
      return [step(`Bring ${named(obstacle.nodes)} back.`, list('nodes')`-o wide`)];
    case 'scheduler':
      return obstacle.scheduler === DEFAULT_SCHEDULER
        ? [
            step(
              'See whether kube-scheduler runs on the control-plane nodes.',
              list('pods', 'kube-system')`-l component=kube-scheduler -o wide`,
            ),
            step(
              'See when a kube-scheduler last renewed its lease as the leader.',
              list('leases', 'kube-system')`kube-scheduler -o yaml`,
            ),
          ]
        : [
            step(
              `Start the scheduler ${obstacle.scheduler}, or correct the schedulerName of ${name}.`,
              list('deployments')`-A`,
            ),
          ];
    case 'gate':
      return [
        step(
          `Repair the controller that should lift the scheduling gate of ${nameOf(pod)}.`,
          get(pod)`-o jsonpath={.spec.schedulingGates}`,
        ),
      ];
    case 'anti-affinity':
      return [disruptive(`Run fewer replicas of ${name} or relax its anti-affinity, in ${settings}, or add a node.`)];
    case 'pod-affinity':
      return [
        step(`Start the pod that ${name} must run beside, or correct its pod affinity in ${settings}.`, neighbours),
      ];
    case 'spread':
      return [
        step(
          `Label or add nodes so that ${name} can spread, or relax its topology spread in ${settings}.`,
          list('nodes')`--show-labels`,
        ),
      ];
    case 'port':
      return [
        disruptive(
          `Give ${name} another host port or fewer replicas in ${settings}, or stop the pod that holds the port.`,
        ),
      ];
    case 'volume':
      return [
        step(
          `See which nodes can reach the volume of ${name}, and make room there. Keep its claim: the data goes with it.`,
          list(
            'persistentvolumes',
          )`-o custom-columns=NAME:.metadata.name,CLAIM:.spec.claimRef.name,NODES:.spec.nodeAffinity.required`,
        ),
      ];
    case 'volume-in-use':
      return [step(`Find the other pod that uses the claim of ${name}, and let it end.`, neighbours)];
    case 'storage':
      return [
        step(
          `Free or add storage for the claims of ${name}, or ask for less in ${settings}.`,
          list('persistentvolumeclaims', pod.metadata.namespace)``,
        ),
      ];
    case 'other':
      return [step(`Read why the scheduler refuses ${nameOf(pod)}.`, describe(pod))];
  }
}

/** The advice for each obstacle, the decisive one's first. A node that is tainted for other work is no spare room. */
export const placementSteps = ({ obstacles }: Placement, placed: Placed): Step[] =>
  present(
    obstacles
      .filter(({ type }, rank) => rank === 0 || type !== 'taint')
      .slice(0, MOST_OBSTACLES)
      .flatMap((obstacle) => stepsFor(obstacle, placed)),
  );
