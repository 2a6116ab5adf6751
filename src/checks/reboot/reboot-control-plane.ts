import { absenceOf, controlPlaneWithout, survives } from '../../facts/nodes/quorums.js';
import { uncordonStep } from '../../remedies/nodes/recovery.js';
import { talosQuery } from '../../remedies/nodes/talos.js';
import { list } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { Node } from '../../resources/kinds/node.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isControlPlane } from '../../resources/nodes.js';
import { need } from '../../snapshot/needs.js';
import { listOf } from '../../support/words.js';
import { lostQuorum } from '../../verdicts/nodes/quorum.js';
import { rebootCheck } from '../reboot-check.js';

export const rebootControlPlane = rebootCheck({
  id: 'reboot-control-plane',
  title: 'The control plane would lose its quorum',
  explanation: {
    detects:
      'A control-plane node without which no majority of them is left. One that is not Ready, is cordoned, or lacks a Ready API server pod does not count.',
    why: "Without etcd's quorum the API server stops, so nothing can be drained, moved or repaired until the node is back.",
    lookAlikes: 'A worker node, however the control plane fares.',
    remedy: 'Bring the other control-plane nodes back first. With fewer than three, agree an outage of the API.',
    never: 'Do not pass --force to talosctl upgrade: it skips the check of etcd.',
  },
  reads: [need(Pod, { namespace: 'kube-system' })],
  find(node, { snapshot }) {
    if (!isControlPlane(node) || !snapshot.knowsAll(Node)) return [];
    const quorum = controlPlaneWithout(snapshot, node);
    if (survives(quorum)) return [];
    const cordoned = snapshot
      .all(Node)
      .filter((one) => one !== node && isControlPlane(one) && absenceOf(one) === 'cordoned');
    const members = talosQuery(snapshot, node.metadata.name)`etcd members`;
    return [
      {
        resource: node,
        severity: 'critical',
        summary: lostQuorum("the control plane's etcd", node, quorum),
        remedy:
          quorum.absent.length === 0
            ? [step('Add control-plane nodes until there are three, or agree an outage of the Kubernetes API.')]
            : [
                step(`Restore the control plane first, where ${listOf(quorum.absent)}.`, list('nodes')`-o wide`),
                ...cordoned.map((one) => uncordonStep(one, `the maintenance of node ${one.metadata.name} is over`)),
                members && step("List the members of the control plane's etcd.", members),
              ],
      },
    ];
  },
});
