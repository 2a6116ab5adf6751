import { describe, expect, it } from 'vitest';
import { Node } from '../../../src/resources/kinds/node.js';
import { cordoned, instanceOn, onNode, readyNode, silentNode, unready } from '../../support/builders/cluster.js';
import { pod } from '../../support/builders/workloads.js';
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
    ]);
  });
});
