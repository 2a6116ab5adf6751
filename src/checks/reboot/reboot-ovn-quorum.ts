import { KUBE_OVN_NAMESPACE } from '../../facts/cluster/backend.js';
import {
  centralPods,
  OVN_RAFT_NEEDS,
  ovnDatabases,
  ovnRaftRequests,
  raftWithout,
} from '../../facts/network/ovn-raft.js';
import { isOn, quorumOfPods, survives } from '../../facts/nodes/quorums.js';
import { raftSteps } from '../../remedies/network/ovn.js';
import { list } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { conditionOf, isReady } from '../../resources/conditions.js';
import { Deployment, Pod } from '../../resources/kinds/workloads.js';
import { need } from '../../snapshot/needs.js';
import { latest, parseTime } from '../../support/time.js';
import { listOf } from '../../support/words.js';
import { lostQuorum } from '../../verdicts/nodes/quorum.js';
import { rebootCheck } from '../reboot-check.js';

const CENTRAL = Deployment.ref(KUBE_OVN_NAMESPACE, 'ovn-central');

export const rebootOvnQuorum = rebootCheck({
  id: 'reboot-ovn-quorum',
  title: "OVN's databases would lose their quorum",
  explanation: {
    detects:
      "A node that runs ovn-central, without which OVN's northbound or southbound database has no majority: by its pods, or by the metrics of kube-ovn-plunger.",
    why: 'Without a quorum no pod or VM gets a network port, and that includes all that the drain moves.',
    lookAlikes: 'A node without ovn-central needs no metrics.',
    remedy: 'Bring the missing members back. Remove a stale one with cluster/kick.',
    never: 'Do not trust three Ready pods: a stale member counts towards the majority too.',
  },
  reads: [...OVN_RAFT_NEEDS, need(Deployment, { namespace: CENTRAL.namespace, name: CENTRAL.name })],
  metrics: ({ snapshot }) => ovnRaftRequests(snapshot),
  find(node, context) {
    const { snapshot } = context;
    const pods = centralPods(snapshot);
    if (!pods.some((pod) => isOn(node, pod))) return [];
    const reason = { resource: CENTRAL, severity: 'critical', covers: pods } as const;
    const databases = ovnDatabases(context);
    const short = databases.find((database) => !survives(raftWithout(node, database)));
    if (short && short.members > 2) {
      const summary = lostQuorum(`OVN's ${short.name} database`, node, raftWithout(node, short));
      return [{ ...reason, summary, remedy: raftSteps(short, pods.find(isReady)) }];
    }
    // The metrics are up to minutes old, and know nothing of cordons.
    const wanted = snapshot.get(Deployment, CENTRAL.namespace, CENTRAL.name)?.spec?.replicas ?? pods.length;
    const quorum = short ? raftWithout(node, short) : quorumOfPods(snapshot, pods, wanted, node);
    if (!survives(quorum) && (short || snapshot.knowsAll(Pod, { namespace: KUBE_OVN_NAMESPACE }))) {
      const advice =
        quorum.absent.length > 0
          ? `Restore ovn-central first, where ${listOf(quorum.absent)}.`
          : 'Run ovn-central on three nodes, or agree a time in which no pod or VM can start.';
      const remedy = [step(advice, list('pods', KUBE_OVN_NAMESPACE)`-l app=ovn-central -o wide`)];
      return [{ ...reason, summary: lostQuorum('ovn-central', node, quorum), remedy }];
    }
    // What was asked before a member's reboot says that it is connected.
    const changedAt = parseTime(latest(pods.map((pod) => conditionOf(pod, 'Ready')?.lastTransitionTime))) ?? 0;
    if (new Set(databases.flatMap(({ name, askedAt }) => (askedAt >= changedAt ? name : []))).size < 2)
      context.notChecked("no fresh metrics of kube-ovn-plunger show the members of both of OVN's databases");
    return [];
  },
});
