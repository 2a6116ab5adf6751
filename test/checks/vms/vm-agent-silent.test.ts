import { describe, expect, it } from 'vitest';
import { vmAgentSilent } from '../../../src/checks/vms/vm-agent-silent.js';
import { crashing, onNode, readyNode } from '../../support/builders/cluster.js';
import { ago, annotations, condition, conditions, labels } from '../../support/builders/object.js';
import { pod } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf } from '../../support/diagnose.js';

const node = (heartbeat, schedulable = 'false') =>
  readyNode(
    'n1',
    labels({ 'kubevirt.io/schedulable': schedulable }),
    annotations({ 'kubevirt.io/heartbeat': ago(heartbeat) }),
  );
const agent = (...patches) =>
  pod('cozy-kubevirt/virt-handler-a', labels({ 'kubevirt.io': 'virt-handler' }), onNode('n1'), ...patches);

describe('vm-agent-silent', () => {
  it.each([
    ['a node that KubeVirt trusts', [node('3h', 'true'), agent()]],
    ['a recent heartbeat', [node('2m'), agent()]],
    ['a node without an agent', [node('3h')]],
    ['an agent that crashes', [node('3h'), agent(crashing('3h'))]],
    ['an agent that has just started', [node('3h'), agent(conditions(condition('Ready', 'True', '20s')))]],
  ])('is quiet for %s', (_, objects) => expect(findingsOf(vmAgentSilent, objects)).toEqual([]));

  it('replaces an agent that reads Ready and sends nothing', () => {
    const finding = findingOf(vmAgentSilent, [node('3h'), agent()]);
    expect(finding.summary).toContain('no heartbeat for 3h');
    expect(commandsOf(finding)[0]).toBe('kubectl -n cozy-kubevirt delete pod virt-handler-a --wait=false');
  });
});
