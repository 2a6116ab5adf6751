import { podsOfController } from '../../facts/controllers/controller.js';
import { containerLog } from '../../facts/pods/container-log.js';
import { isServing } from '../../facts/pods/readiness.js';
import { VIRT_HANDLER } from '../../facts/vms/controllers.js';
import { deleteObject } from '../../remedies/changes.js';
import { step } from '../../remedies/step.js';
import { untilResolved } from '../../remedies/waits.js';
import { conditionOf, isReady } from '../../resources/conditions.js';
import { Node } from '../../resources/kinds/node.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { annotationOf, labelOf, nameOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { latest } from '../../support/time.js';
import { defineCheck } from '../check.js';

export const vmAgentSilent = defineCheck({
  id: 'vm-agent-silent',
  area: 'vms',
  title: "KubeVirt's agent on a node has gone silent",
  explanation: {
    detects:
      'A Ready node that KubeVirt has marked unschedulable, because its virt-handler sends no heartbeat although that pod is Ready.',
    why: 'No VM starts on the node, and none there stops, migrates or reports its state. Its guests run on, and everything reads Ready.',
    lookAlikes:
      'A virt-handler that restarts, and a node that runs none. One that crashes is reported by pods-failing.',
    remedy: 'Replace the virt-handler pod of that node.',
    never: 'Do not set the label kubevirt.io/schedulable by hand: VMs would be placed where nothing starts them.',
  },
  examines: [need(Node)],
  consults: [podsOfController(VIRT_HANDLER)],
  thresholds: {
    silent: { default: '10m', meaning: 'How old the heartbeat may be. One is due about every two minutes.' },
  },
  subjects: ({ snapshot }) => snapshot.all(Node).filter((node) => labelOf(node, 'kubevirt.io/schedulable') === 'false'),
  examine(node, { snapshot, age, ago, limits }) {
    const { name } = node.metadata;
    const since = annotationOf(node, 'kubevirt.io/heartbeat');
    const agent = snapshot
      .withLabel(Pod, VIRT_HANDLER.namespace, 'kubevirt.io', VIRT_HANDLER.name)
      .find((pod) => pod.spec?.nodeName === name && isServing(pod));
    if (!since || !agent || !isReady(node)) return undefined;
    const times = [since, ...[node, agent].map((one) => conditionOf(one, 'Ready')?.lastTransitionTime)];
    if (age(latest(times)) < limits.silent) return undefined;
    return {
      severity: 'warning',
      summary: `virt-handler on node ${name} has sent no heartbeat for ${ago(since)}, so no VM starts, stops or migrates there.`,
      since,
      evidence: [`The node is labelled kubevirt.io/schedulable=false, while ${nameOf(agent)} reads Ready.`],
      logs: [containerLog(agent, VIRT_HANDLER.container)],
      remedy: [
        step(
          `Replace ${nameOf(agent)}. Running guests stay up; a migration to or from node ${name} fails.`,
          deleteObject(agent),
        ),
        step(`Wait until node ${name} takes VMs again.`, untilResolved(5)),
      ],
    };
  },
});
