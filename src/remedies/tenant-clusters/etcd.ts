import { applicationOrigin } from '../../facts/releases/values-origin.js';
import { controlPlanesOn } from '../../facts/tenant-clusters/tenant-cluster.js';
import type { Run } from '../../facts/run.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { ETCD_MEMBER_OF } from '../../resources/kinds/tenant-clusters.js';
import type { EtcdCluster } from '../../resources/kinds/tenant-clusters.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { isTenantNamespace } from '../../resources/labels.js';
import { isDeleting, pathOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { claimNamesOf, isFinished } from '../../resources/pods.js';
import { tenantOf } from '../../resources/tenants.js';
import { releaseRefOf } from '../../snapshot/relations.js';
import { formatTime } from '../../support/time.js';
import { deleteObject, requestReconcile } from '../changes.js';
import { list } from '../reads.js';
import { setValues } from '../releases/values.js';
import { destructive, disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { untilCondition, untilDeleted, untilField, untilResolved } from '../waits.js';

export function enableEtcd(namespace: string | undefined): Step[] {
  const description = `Turn on etcd for the Tenant that owns ${namespace}, which starts a Helm upgrade. The tenants below it share that etcd.`;
  return [
    disruptive(
      description,
      isTenantNamespace(namespace) &&
        setValues(applicationOrigin({ kind: 'Tenant', ...tenantOf(namespace) }), { etcd: true }),
      { onlyIf: `${namespace} is to run an etcd of its own, with three volumes` },
    ),
    step('Wait for etcd to start; the Kubernetes cluster is then created by itself.', untilResolved(20)),
  ];
}

/** The operator replaces only a pod that is gone, and the kubelet never restarts one that has ended. */
export function replaceEnded(etcd: KubeObject, down: readonly Pod[]): Step[] {
  const ended = down.filter((pod) => isFinished(pod) && !isDeleting(pod) && claimNamesOf(pod).length > 0);
  if (ended.length === 0) return [];
  return [
    step(
      `Delete the pods of etcd ${pathOf(etcd)} that have ended, as after a node shutdown: nothing restarts them. New ones start on the same claims.`,
      deleteObject(ended),
    ),
    step(`Wait for etcd ${pathOf(etcd)} to have its members back.`, untilResolved(10)),
  ];
}

export const restoreSnapshot = (etcd: KubeObject): Step =>
  destructive(`Restore etcd ${pathOf(etcd)} from a snapshot. All later writes are lost.`, undefined, {
    onlyIf: "most members' volumes are lost for good",
  });

/** The release stays, since its uninstall deletes the certificates. */
export function recreateEtcd(etcd: EtcdCluster, run: Run): Step[] {
  const { snapshot } = run;
  const { namespace, name } = etcd.metadata;
  const served = controlPlanesOn(snapshot, namespace).find(
    ({ status }) => status?.kubernetesResources?.version?.version,
  );
  if (served) {
    return [
      step(
        `Find the volumes or a snapshot of the etcd that ${pathOf(served)} once ran on, before you recreate etcd ${pathOf(etcd)}: a new one is empty.`,
        list('pvc', namespace)``,
      ),
    ];
  }
  const claims = snapshot.withLabel(PersistentVolumeClaim, namespace, ETCD_MEMBER_OF, name);
  const release = releaseRefOf(etcd) ?? HelmRelease.ref(namespace, name);
  return [
    destructive(`Delete EtcdCluster ${pathOf(etcd)}, with its members and their volumes.`, deleteObject(etcd), {
      onlyIf: 'what kept its first member from starting is fixed, and it was not restored onto volumes that hold data',
    }),
    step(
      `Wait until the old members of etcd ${pathOf(etcd)} are gone; new ones refuse their claims.`,
      untilDeleted(claims.length > 0 ? claims : etcd),
    ),
    disruptive(
      `Force an upgrade of release ${pathOf(release)}, which creates the EtcdCluster again.`,
      requestReconcile(release, run, 'forceAt'),
    ),
    step(
      `Wait for that upgrade of release ${pathOf(release)} to end.`,
      untilField(release, '.status.lastHandledReconcileAt', formatTime(run.now), 15),
    ),
    step(`Wait for etcd ${pathOf(etcd)} to form.`, untilCondition(etcd, 'Available', 10)),
  ];
}
