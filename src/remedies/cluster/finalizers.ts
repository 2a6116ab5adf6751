import { controlPlaneOf, keeperOf } from '../../facts/cluster/finalizers.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { nameOf } from '../../resources/object.js';
import type { KubeObject, ObjectRef } from '../../resources/object.js';
import { jsonPatch, mergePatch } from '../changes.js';
import { list, showLog } from '../reads.js';
import { destructive, step } from '../step.js';
import type { Step } from '../step.js';
import { untilDeleted } from '../waits.js';

export function restoreStep(finalizer: string): Step {
  const keeper = keeperOf(finalizer);
  return step(
    `Restore ${keeper ? `${keeper.name}, which` : 'the controller that'} removes finalizer ${finalizer}, or what it needs for its cleanup. ${keeper?.givesUp ? `Even when it runs, it is as good as gone ${keeper.givesUp}.` : 'The deletion then ends by itself.'}`,
    keeper?.namespace ? list('pods', keeper.namespace)`` : undefined,
  );
}

const awaitDeletion = (object: KubeObject) => step(`Wait until ${nameOf(object)} is gone.`, untilDeleted(object, 10));

/** Removes one finalizer by its place, and fails if the list has changed meanwhile. */
export function removalSteps(object: KubeObject, finalizer: string): Step[] {
  const path = `/metadata/finalizers/${object.metadata.finalizers?.indexOf(finalizer)}`;
  const { name = 'the controller', leftover = 'what it manages may be left behind' } = keeperOf(finalizer) ?? {};
  const cluster = controlPlaneOf(object);
  return [
    step(
      `Remove finalizer ${finalizer} from ${nameOf(object)}. Its cleanup is skipped: ${leftover}.`,
      jsonPatch(object, [
        { op: 'test', path, value: finalizer },
        { op: 'remove', path },
      ]),
      { onlyIf: cluster ? `tenant cluster ${cluster.name} is gone for good` : `${name} will never do its cleanup` },
    ),
    awaitDeletion(object),
  ];
}

/** For an uninstall that waits on a delete hook. */
export const hookSteps = (release: KubeObject, hook: ObjectRef, pod: Pod | undefined): Step[] => [
  step(
    `Read why delete hook ${nameOf(hook)} fails, and give it what it lacks, such as a permission or an image. The uninstall is retried.`,
    showLog(pod ?? hook),
  ),
  destructive(
    `Uninstall ${nameOf(release)} without its hooks. What they would have saved or cleaned up is left to you.`,
    mergePatch(release, { spec: { uninstall: { disableHooks: true } } }),
    { onlyIf: `hook ${hook.name} cannot be repaired` },
  ),
  awaitDeletion(release),
];
