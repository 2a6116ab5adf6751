import { describe, expect, it } from 'vitest';
import { Node } from '../../../src/resources/kinds/node.js';
import { PersistentVolume } from '../../../src/resources/kinds/storage.js';
import { Pod } from '../../../src/resources/kinds/workloads.js';
import { cordoned, instanceOn, onNode, readyNode, silentNode, unready } from '../../support/builders/cluster.js';
import { pod } from '../../support/builders/workloads.js';
import { machine, threeNodes, vmOn } from '../../support/three-nodes.js';
import { reportOf } from '../../support/diagnose.js';
import { clusterView } from '../../../src/diagnosis/views/cluster.js';

describe('the cluster page', () => {
  const objects = [
    readyNode('node-1'),
    readyNode('node-2', cordoned('1h')),
    silentNode('node-3'),
    pod('tenant-a/well'),
    pod('tenant-b/lost', unready('30m'), onNode('node-3')),
    instanceOn('node-3', 'tenant-b/vm'),
  ];

  it('counts what is ready and lists only troubled nodes', () => {
    expect(reportOf(objects, { view: clusterView }).sections).toMatchObject([
      {
        fields: [
          ['Nodes', '2 of 3 Ready'],
          ['Pods', '1 of 2 Ready'],
          ['Claims', 'none'],
        ],
      },
      { title: 'After losing a node' },
      {
        rows: [
          ['node-2', 'cordoned', '0/0', '0', 'node-not-ready'],
          ['node-3', 'NotReady 30m', '0/1', '1', 'node-not-ready'],
        ],
      },
    ]);
  });

  it('does not call unread nodes none', () => {
    expect(reportOf(objects, { view: clusterView, unreadable: [Node] }).sections).toMatchObject([
      { fields: expect.arrayContaining([['Nodes', 'not read']]) },
      { lines: [expect.stringMatching(/^Cannot tell whether everything would fit/)] },
    ]);
  });
});

describe('after losing a node', () => {
  const linesOf = (objects, options = {}) => reportOf(objects, { view: clusterView, ...options }).sections[1].lines;
  const vms = (node, ...sizes) => sizes.flatMap((size, index) => vmOn(node, `tenant-b/${node}-${index}`, size));

  it('everything fits in a stock cluster, but for what is tied to its node', () => {
    expect(linesOf(threeNodes())).toEqual([
      'Everything that can move would fit, whichever node is lost. The fullest is node-1.',
      'What must leave node-1 requests 12Gi of memory and 2 CPU. The other open nodes have 108Gi of memory and 29 CPU free.',
      'Volumes or placement rules tie the most to node-1: 3 pods.',
    ]);
  });

  it('a VM does not fit into the sum of what is free', () => {
    const objects = [...threeNodes(), ...vms('node-1', '40Gi'), ...vms('node-2', '20Gi'), ...vms('node-3', '20Gi')];
    expect(linesOf(objects)[0]).toBe('Not everything would fit after losing node-1: 1 VM would have no room.');
  });

  it('a cordoned node offers no room', () => {
    const objects = [machine('node-1'), machine('node-2', cordoned('1h')), ...vms('node-1', '1Gi')];
    expect(linesOf(objects)[0]).toMatch(/^Not everything would fit after losing node-1/);
  });

  it.each([Pod, PersistentVolume])('it cannot be told without every $kind', (kind) => {
    expect(linesOf(threeNodes(), { unreadable: [kind] })).toEqual([expect.stringMatching(/^Cannot tell/)]);
  });
});
