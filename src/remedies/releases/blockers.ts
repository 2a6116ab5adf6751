import { controlPlaneOf } from '../../facts/cluster/finalizers.js';
import { blockerName } from '../../facts/releases/blockers.js';
import type { Blocker } from '../../facts/releases/blockers.js';
import type { Failure } from '../../facts/releases/failure.js';
import type { Run } from '../../facts/run.js';
import { isRemote } from '../../resources/inventory.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { Job, Pod } from '../../resources/kinds/workloads.js';
import { kindIdOf, nameOf, pathOf } from '../../resources/object.js';
import { args } from '../../support/shell.js';
import { listOf } from '../../support/words.js';
import { describe, get, list, listEvents, listWarnings, showLog } from '../reads.js';
import { step } from '../step.js';
import type { Step } from '../step.js';
import { lookInside } from '../tenant-clusters/inside.js';

/** Where to look for why a release's wait failed on an object. */
export function inspectBlocker(
  { ref, object, kind, verdict }: Blocker,
  { undoneBy }: Failure,
  { snapshot }: Run,
): Step | undefined {
  if (!ref) return undefined;
  const name = nameOf(ref);
  if (undoneBy === 'uninstall' && !object && ref.namespace) {
    return step(
      `Find out why ${name} was not ready. It is uninstalled between attempts, but its events stay.`,
      listWarnings(ref.namespace),
    );
  }
  if (kind === Job.kind || kind === Pod.kind)
    return step(`Read the log of ${name}, and fix what it names.`, showLog(ref, { tail: 100 }));
  const known = snapshot.kinds.get(kindIdOf(ref));
  if (!object && known && snapshot.isMissing(known, ref.namespace, ref.name))
    return step(`Find out what removed ${name}.`, ref.namespace && listEvents(ref));
  return object && verdict?.status !== 'Current'
    ? step(`Find out why ${name} is not ready, and fix that.`, describe(ref))
    : step(
        `Find out why ${name} was not ready during the attempt.`,
        object ? describe(ref) : get(ref)`--ignore-not-found -o jsonpath={.status}`,
      );
}

/** For a wait whose objects cannot be looked at here, or are not known. */
export function lookAround(release: HelmRelease, { wait }: Failure, blockers: readonly Blocker[]): Step[] {
  const namespace = release.spec?.targetNamespace ?? release.metadata.namespace;
  const path = pathOf(release);
  if (isRemote(release)) {
    const awaited = listOf(blockers.map(blockerName), 2) || `the workloads of release ${path}`;
    const cluster = controlPlaneOf(release);
    return cluster
      ? lookInside(
          cluster.namespace,
          cluster.name,
          `Look at ${awaited}`,
          args`-n ${namespace} get pods,jobs,events -o wide`,
        )
      : [step(`Look at ${awaited} with the tenant cluster's own kubeconfig.`)];
  }
  return [
    wait?.hook
      ? step(`Find the hook of release ${path} that does not finish, and read its log.`, list('jobs,pods', namespace)``)
      : step(`Look among the warnings for the object of release ${path} that is not ready.`, listWarnings(namespace)),
  ];
}
