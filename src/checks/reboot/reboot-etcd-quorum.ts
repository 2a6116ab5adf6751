import { etcdsOf, isOn, quorumOfPods, survives } from '../../facts/nodes/quorums.js';
import { list } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { ETCD_MEMBER_OF, EtcdCluster } from '../../resources/kinds/tenant-clusters.js';
import { LegacyEtcdCluster } from '../../resources/kinds/upgrade.js';
import { Pod, StatefulSet } from '../../resources/kinds/workloads.js';
import { pathOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { listOf } from '../../support/words.js';
import { lostQuorum } from '../../verdicts/nodes/quorum.js';
import { doubtOrphans, rebootCheck } from '../reboot-check.js';

export const rebootEtcdQuorum = rebootCheck({
  id: 'reboot-etcd-quorum',
  title: "A tenant's etcd would lose its quorum",
  explanation: {
    detects:
      "A tenant's etcd with a member on the node, and no majority of Ready members on other nodes that are Ready and not cordoned.",
    why: 'Every tenant Kubernetes cluster that stores its state there loses its API.',
    lookAlikes: 'A degraded etcd that has no member on the node.',
    remedy: 'Bring the other members back, or spread the members over three nodes.',
    never: "Do not delete a member's claim to move it while another member is down.",
  },
  reads: [need(EtcdCluster), need(LegacyEtcdCluster), need(StatefulSet), need(Pod)],
  together: (size, node) => `${size} tenant etcds would lose their quorum without node ${node}`,
  find(node, context) {
    const { snapshot } = context;
    doubtOrphans(node, context, EtcdCluster, ETCD_MEMBER_OF);
    return etcdsOf(snapshot).map(({ etcd, pods, wanted }) => {
      const { namespace } = etcd.metadata;
      const here = pods.filter((pod) => isOn(node, pod));
      const quorum = quorumOfPods(snapshot, pods, wanted, node);
      if (here.length === 0 || survives(quorum) || !snapshot.knowsAll(Pod, { namespace })) return undefined;
      const advice =
        quorum.absent.length > 0
          ? `Restore etcd ${pathOf(etcd)} first, where ${listOf(quorum.absent)}.`
          : `Spread etcd ${pathOf(etcd)} over three nodes, or agree an outage of the clusters that use it.`;
      return {
        resource: etcd,
        severity: 'critical',
        summary: lostQuorum(`etcd ${pathOf(etcd)}`, node, quorum),
        evidence: [`On node ${node.metadata.name}: ${listOf(here.map(({ metadata }) => metadata.name))}.`],
        covers: here,
        remedy: [step(advice, list('pods', namespace)`-o wide`)],
      };
    });
  },
});
