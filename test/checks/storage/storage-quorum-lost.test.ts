import { describe, expect, it } from 'vitest';
import { storageQuorumLost } from '../../../src/checks/storage/storage-quorum-lost.js';
import { ago, condition, conditions } from '../../support/builders/object.js';
import { node, silent } from '../../support/builders/services.js';
import { pod } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf, reportOf } from '../../support/diagnose.js';

const tainted = (since, key = 'lost-quorum') => ({
  spec: { taints: [{ key: `drbd.linbit.com/${key}`, effect: 'NoSchedule', timeAdded: since && ago(since) }] },
});

describe('storage-quorum-lost', () => {
  it.each([
    ['a new volume', node('n1', tainted('20s'))],
    ['a node that is down', node('n1', tainted('1h'), silent('1h'))],
    ['a node that has just returned', node('n1', tainted('1h'), conditions(condition('Ready', 'True', '30s')))],
    ['another taint', node('n1', tainted('1h', 'other'))],
  ])('is quiet about %s', (_, host) => {
    expect(findingsOf(storageQuorumLost, [host])).toEqual([]);
  });

  it.each([tainted('10m'), tainted('10m', 'force-io-error'), tainted(undefined)])(
    'warns about lasting taint %#',
    (taint) => {
      const finding = findingOf(storageQuorumLost, [node('n1', taint), node('n2')]);
      expect(finding.severity).toBe('warning');
      expect(commandsOf(finding).join()).not.toContain('taint');
    },
  );

  it('is one critical incident when every node is tainted, with the pods that this keeps out', () => {
    const message = '0/2 nodes are available: 2 node(s) had untolerated taint(s).';
    const repelled = pod(
      'tenant-a/web',
      { spec: { nodeName: undefined }, status: { phase: 'Pending', containerStatuses: [] } },
      conditions(condition('PodScheduled', 'False', '1h', 'Unschedulable', message)),
    );
    const { incidents } = reportOf([node('n1', tainted('1h')), node('n2', tainted('1h')), repelled]);
    expect(incidents).toMatchObject([{ severity: 'critical', title: expect.stringContaining('on 2 nodes') }]);
    expect(incidents[0].findings).toHaveLength(3);
  });
});
