import type { Stranded } from '../../facts/nodes/evacuation.js';
import { describe, list } from '../reads.js';
import { step } from '../step.js';
import type { Step } from '../step.js';

/** For a pod that no other node would take. `whom` names it or its VM. */
export function roomSteps({ pod, by }: Stranded, whom: string): Step[] {
  const nodes = list('nodes')`-o wide`;
  switch (by) {
    case 'room':
      return [
        step('Make room first: bring back or uncordon other nodes, add one, or stop VMs that can be spared.', nodes),
      ];
    case 'closed nodes':
      return [step(`Open another node to ${whom} first: bring one back, uncordon one or add one.`, nodes)];
    case 'rules':
      return [step(`Provide another node that suits ${whom}, or agree its outage with its owner.`, describe(pod))];
    case 'volume':
      return [
        step(`Give ${whom} a replica on another node or a replicated volume, or agree its outage with its owner.`),
      ];
  }
}
