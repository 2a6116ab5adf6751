import { describe, expect, it } from 'vitest';
import { nodeOutOfService } from '../../../src/checks/nodes/node-out-of-service.js';
import { readyNode, silentNode } from '../../support/builders/cluster.js';
import { condition, conditions } from '../../support/builders/object.js';
import { findingOf, findingsOf } from '../../support/diagnose.js';

const tainted = (effect = 'NoExecute', key = 'node.kubernetes.io/out-of-service') => ({
  spec: { taints: [{ key, value: 'nodeshutdown', effect }] },
});

describe('node-out-of-service', () => {
  it.each([
    ['a node that is still down', silentNode('node-1', '2h', tainted())],
    ['another taint', readyNode('node-1', tainted('NoExecute', 'dedicated'))],
  ])('is quiet about %s', (_, node) => {
    expect(findingsOf(nodeOutOfService, [node])).toEqual([]);
  });

  it.each(['NoExecute', 'NoSchedule'])('removes a %s taint that was left behind', (effect) => {
    const { severity, remediation } = findingOf(nodeOutOfService, [readyNode('node-1', tainted(effect))]);
    expect([severity, remediation[0].command, remediation[0].onlyIf]).toEqual([
      'warning',
      `kubectl taint node node-1 node.kubernetes.io/out-of-service:${effect}-`,
      undefined,
    ]);
  });

  it('is early, and asks first, for a node that has just returned', () => {
    const back = readyNode('node-1', tainted(), conditions(condition('Ready', 'True', '1m')));
    const { early, remediation } = findingOf(nodeOutOfService, [back]);
    expect([early, remediation[0].onlyIf]).toEqual([true, 'node node-1 is back for good']);
  });
});
