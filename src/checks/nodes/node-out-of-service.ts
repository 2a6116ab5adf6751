import { fenceOf, unfenceStep } from '../../remedies/nodes/recovery.js';
import { step } from '../../remedies/step.js';
import { untilResolved } from '../../remedies/waits.js';
import { conditionIf } from '../../resources/conditions.js';
import { Node } from '../../resources/kinds/node.js';
import { need } from '../../snapshot/needs.js';
import { latest } from '../../support/time.js';
import { defineCheck } from '../check.js';

export const nodeOutOfService = defineCheck({
  id: 'node-out-of-service',
  area: 'cluster',
  title: 'A Ready node is still marked out of service',
  explanation: {
    detects: 'A node that is Ready and carries the taint node.kubernetes.io/out-of-service.',
    why: 'The taint is a stopgap for a machine that is off, and Kubernetes never removes it. The node runs no workloads, and at its next lapse its volumes are detached by force although it may still write to them.',
    lookAlikes:
      'The taint on a node that is down does its job. A node that came back moments ago is an early finding, since a fencing tool may remove the taint by itself.',
    remedy: 'Remove the taint. To keep a running node empty, cordon it.',
    never: 'Do not add tolerations for this taint to get pods onto the node.',
  },
  examines: [need(Node)],
  thresholds: { back: { default: '5m', meaning: 'How long a node may be Ready with the taint.' } },
  subjects: ({ snapshot }) => snapshot.all(Node),
  examine(node, { age, ago, limits }) {
    const { name } = node.metadata;
    const [fence, ready] = [fenceOf(node), conditionIf(node, 'Ready', 'True')];
    if (!fence || !ready) return undefined;
    const since = latest([fence.timeAdded, ready.lastTransitionTime]);
    const isFresh = since !== undefined && age(since) < limits.back;
    return {
      severity: 'warning',
      summary: `Node ${name} is Ready but still has the out-of-service taint, so it takes no workloads.`,
      ...(since && { since, grace: limits.back }),
      evidence: [
        since && `It has been Ready with the taint ${fence.key} for ${ago(since)}.`,
        'If it stops reporting, its volumes are detached by force at once, even while it writes to them.',
      ],
      remedy: [
        unfenceStep(node, isFresh ? `node ${name} is back for good` : undefined),
        step(`Confirm that node ${name} is back in service.`, untilResolved(2)),
      ],
    };
  },
});
