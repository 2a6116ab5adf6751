import { isRemote } from '../../resources/inventory.js';
import type { HelmRelease } from '../../resources/kinds/helm-release.js';
import { Job, Pod } from '../../resources/kinds/workloads.js';
import type { ObjectRef, Referent } from '../../resources/object.js';
import { containerStatuses } from '../../resources/pods.js';
import { parseWaitError } from '../../resources/wait-error.js';
import { ownedBy } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { compareText } from '../../support/collections.js';

/** The Jobs that a failed uninstall waited for. Its error, unlike an upgrade's, does not call them hooks. */
export function uninstallHooksOf(release: HelmRelease, message: string): ObjectRef[] {
  if (isRemote(release) || !message.startsWith('Helm uninstall failed')) return [];
  const home = release.spec?.targetNamespace ?? release.metadata.namespace;
  return (parseWaitError(message)?.entries ?? [])
    .filter(({ kind }) => kind === Job.kind)
    .map(({ namespace = home, name }) => Job.ref(namespace, name));
}

const hasFailed = (pod: Pod) =>
  pod.status?.phase === 'Failed' || containerStatuses(pod).some(({ restartCount }) => restartCount);

/** The pod whose log tells why a Job does not finish: the newest that failed, or else the newest. */
export function lastFailedPodOf(snapshot: Snapshot, job: Referent): Pod | undefined {
  const pods = ownedBy(snapshot, job, Pod).toSorted((a, b) =>
    compareText(a.metadata.creationTimestamp ?? '', b.metadata.creationTimestamp ?? ''),
  );
  return pods.findLast(hasFailed) ?? pods.at(-1);
}
