import { fellWith, nodeOf } from '../../facts/nodes/outages.js';
import type { PodFault } from '../../facts/pods/fault.js';
import type { Trouble } from '../../facts/pods/trouble.js';
import type { Workload } from '../../facts/pods/workloads.js';
import { Namespace } from '../../resources/kinds/core.js';
import { TenantControlPlane } from '../../resources/kinds/tenant-clusters.js';
import { Deployment, Job } from '../../resources/kinds/workloads.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { unique } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { legacyEtcdLink } from '../tenant-clusters/etcd-links.js';
import { findingsOn } from '../verdict.js';
import type { Link } from '../verdict.js';
import { outsideCausesOf } from './pod-causes.js';

// What a pod is short of here is its own, whatever else is down.
const isOwn = ({ type }: PodFault) => type === 'memory' || type === 'image' || type === 'configuration';

/** A pod that fails by itself is a fault of its own, whatever befell its siblings. */
function sharedCauses(faults: readonly PodFault[], snapshot: Snapshot): Link[] {
  const fallen = unique(faults.flatMap(({ pod, type }) => (type === 'stranded' ? [nodeOf(snapshot, pod)] : [])));
  const causes = faults
    .filter(({ pod, type }) => type !== 'unready' || !fallen.some((node) => fellWith(pod, node)))
    .map((fault) => (isOwn(fault) ? [] : outsideCausesOf(snapshot, fault.pod)));
  return causes.every((links) => links.length > 0) ? causes.flat() : [];
}

export function causesOfTrouble(
  { owner, object }: Workload,
  { faults, refused }: Trouble,
  snapshot: Snapshot,
): Maybe<Link>[] {
  const plane = Deployment.is(object) ? snapshot.get(TenantControlPlane, owner.namespace, owner.name) : undefined;
  const type = faults[0]?.type;
  return [
    ...sharedCauses(faults, snapshot),
    /violates PodSecurity/.test(refused?.refusal ?? '') &&
      findingsOn(Namespace.ref(undefined, owner.namespace ?? ''), 'namespace-not-privileged'),
    Job.is(object) && findingsOn(object, 'opensearch-securityconfig-host'),
    // An API server exits, or stays unready, for as long as its etcd does not answer.
    (type === 'crash' || type === 'unready') && legacyEtcdLink(snapshot, plane?.spec?.dataStore),
  ];
}
