import { KUBE_OVN_NAMESPACE } from '../../facts/cluster/backend.js';
import { centralPods, OVN_RAFT_NEEDS, ovnDatabases, ovnRaftRequests } from '../../facts/network/ovn-raft.js';
import type { OvnDatabase } from '../../facts/network/ovn-raft.js';
import { containerLog } from '../../facts/pods/container-log.js';
import { areRebooting, podFact } from '../../facts/pods/pod-state.js';
import { unreadyOf } from '../../facts/pods/readiness.js';
import { raftSteps } from '../../remedies/network/ovn.js';
import { conditionOf, isReady } from '../../resources/conditions.js';
import { Deployment } from '../../resources/kinds/workloads.js';
import { need } from '../../snapshot/needs.js';
import { latest } from '../../support/time.js';
import { listOf } from '../../support/words.js';
import { causesOfPods, POD_CAUSE_NEEDS } from '../../verdicts/pods/pod-causes.js';
import { defineCheck } from '../check.js';

const CENTRAL = need(Deployment, { namespace: KUBE_OVN_NAMESPACE, name: 'ovn-central' });

const describeDatabase = ({ name, members, expected, connected, disconnected }: OvnDatabase) =>
  `The ${name} database has ${members} members${members === expected ? '' : `, where ${expected} are meant`}. Connected: ${listOf(connected) || 'none'}.${disconnected.length > 0 ? ` Cut off: ${listOf(disconnected)}.` : ''}`;

export const ovnQuorum = defineCheck({
  id: 'ovn-quorum',
  area: 'cluster',
  title: "OVN's databases lack members or quorum",
  explanation: {
    detects:
      "A Raft cluster of OVN's northbound or southbound database with a member that is not connected, by the metrics of kube-ovn-plunger. It is critical when no member has a quorum.",
    why: 'Without a quorum no pod or VM gets a network port, while those that run keep theirs. A stale member counts towards the majority, so the next reboot may be the one too many while all pods read Ready.',
    lookAlikes: 'A planned reboot of one node, and the minutes after a pod of ovn-central was replaced.',
    remedy: 'Bring the missing members back. Remove a stale one with cluster/kick.',
    never:
      "Do not delete the database files or restart all of ovn-central at once: they hold every pod's and VM's port.",
  },
  examines: [CENTRAL],
  consults: [...OVN_RAFT_NEEDS, ...POD_CAUSE_NEEDS],
  thresholds: {
    settle: { default: '5m', meaning: 'How long members may be missing after a pod of ovn-central changed.' },
  },
  metrics: ({ snapshot }) => ovnRaftRequests(snapshot),
  subjects: ({ snapshot }) => [snapshot.get(Deployment, CENTRAL.namespace, CENTRAL.name) ?? []].flat(),
  examine(_, context) {
    const { snapshot, age, limits } = context;
    const short = ovnDatabases(context).filter(
      ({ connected, members, expected }) => connected.length < Math.max(members, expected),
    );
    const [worst] = short.toSorted((a, b) => a.spare - b.spare);
    if (!worst) return undefined;
    const pods = centralPods(snapshot);
    const down = unreadyOf(pods);
    const changed = latest(pods.map((pod) => conditionOf(pod, 'Ready')?.lastTransitionTime));
    const isSettling = changed !== undefined && age(changed) < limits.settle;
    const isLost = worst.spare < 0;
    if (!isLost && (isSettling || areRebooting(down, context))) return undefined;
    return {
      severity: isLost ? 'critical' : 'warning',
      summary: isLost
        ? `OVN's ${worst.name} database has lost its quorum, so no new pod or VM gets a network.`
        : `OVN's ${worst.name} database has ${worst.connected.length} of ${Math.max(worst.members, worst.expected)} members connected${worst.spare === 0 ? ', and loses its quorum with the next' : ''}.`,
      // Pods whose readiness flaps for want of a quorum would keep it early for ever, so it has no grace.
      since: down.length > 0 ? changed : undefined,
      evidence: [...short.map(describeDatabase), ...down.map(podFact)],
      logs: [containerLog(down[0])],
      causes: causesOfPods(snapshot, down),
      remedy: raftSteps(worst, pods.find(isReady)),
    };
  },
});
