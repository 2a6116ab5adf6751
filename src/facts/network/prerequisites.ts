import { isReady } from '../../resources/conditions.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isFinished } from '../../resources/pods.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy } from '../../support/collections.js';
import { workloadOf } from '../pods/workloads.js';

interface Part {
  /** The workloads of the same namespace that it cannot start or serve without. */
  readonly needs?: readonly string[];
  /** Which of its pods must be ready for it to serve another part. By default, any. */
  readonly servesWith?: 'majority' | 'same node';
}

/** The parts of the platform's components, by namespace and workload. */
const PARTS: Readonly<Record<string, Part>> = {
  'cozy-kubeovn/ovn-central': { servesWith: 'majority' },
  'cozy-kubeovn/ovs-ovn': { needs: ['ovn-central'], servesWith: 'same node' },
  'cozy-kubeovn/kube-ovn-controller': { needs: ['ovn-central'] },
  'cozy-kubeovn/kube-ovn-monitor': { needs: ['ovn-central'] },
  'cozy-kubeovn/kube-ovn-cni': { needs: ['ovn-central', 'kube-ovn-controller', 'ovs-ovn'], servesWith: 'same node' },
  'cozy-kubeovn/kube-ovn-pinger': { needs: ['kube-ovn-cni'] },
  'cozy-cilium/cilium': { servesWith: 'same node' },
  'cozy-cilium/cilium-envoy': { needs: ['cilium'] },
  'cozy-linstor/linstor-csi-controller': { needs: ['linstor-controller'] },
  'cozy-linstor/linstor-csi-node': { needs: ['linstor-controller'] },
};

const partOf = (snapshot: Snapshot, pod: Pod) => `${pod.metadata.namespace}/${workloadOf(snapshot, pod).owner.name}`;

const NAMESPACES = new Set(Object.keys(PARTS).map((path) => path.split('/')[0]));

/** For each part, the pods whose failure stops it: under '' for all nodes, or under the name of the one node. */
const outages = derived((snapshot) => {
  const pods = [...NAMESPACES].flatMap((namespace) => snapshot.inNamespace(Pod, namespace));
  const byPart = groupBy(pods, (pod) => (isFinished(pod) ? undefined : partOf(snapshot, pod)));
  return new Map(
    [...byPart].map(([part, members]) => {
      const unready = members.filter((pod) => !isReady(pod));
      const { servesWith } = PARTS[part] ?? {};
      const isDown = unready.length >= (servesWith === 'majority' ? members.length / 2 : members.length);
      const scopeOf = (pod: Pod) => (servesWith === 'same node' ? pod.spec?.nodeName : isDown ? '' : undefined);
      return [part, groupBy(unready, scopeOf)];
    }),
  );
});

/** The unready pods of its own component that a pod cannot work without, such as ovn-central for kube-ovn-controller. */
export const failedPrerequisitesOf = (snapshot: Snapshot, pod: Pod): Pod[] =>
  (PARTS[partOf(snapshot, pod)]?.needs ?? []).flatMap((name) => {
    const outage = outages(snapshot).get(`${pod.metadata.namespace}/${name}`);
    return outage?.get('') ?? outage?.get(pod.spec?.nodeName ?? '') ?? [];
  });
