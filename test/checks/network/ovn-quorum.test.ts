import { describe, expect, it } from 'vitest';
import { ovnQuorum } from '../../../src/checks/network/ovn-quorum.js';
import { crashing, deployed, unready } from '../../support/builders/cluster.js';
import { labels, NOW, patched } from '../../support/builders/object.js';
import { pod } from '../../support/builders/workloads.js';
import { causesOf, findingOf, findingsOf, reportOf } from '../../support/diagnose.js';

const central = (...patches) => deployed('cozy-kubeovn/ovn-central', [{}, {}, patched({}, ...patches)]);
const plunger = pod('cozy-kubeovn/plunger', labels({ 'app.kubernetes.io/name': 'kube-ovn-plunger' }));

/** `answers` holds what each member that answered says of its connection. */
function raft(answers, members = 3, minutesOld = 1) {
  const of = 'db="nb",cid="c1"';
  const lines = [
    `ovn_cluster_quorum{${of}} 1`,
    `ovn_cluster_members_expected{${of}} 3`,
    `ovn_cluster_members_observed{${of}} ${members}`,
    `ovn_ops_snapshot_timestamp_seconds{${of}} ${NOW / 1000 - minutesOld * 60}`,
    ...answers.map((value, index) => `ovn_member_connected{${of},sid="s${index}",ip="192.0.2.${index + 1}"} ${value}`),
  ];
  return { metrics: { 'cozy-kubeovn/plunger': lines.join('\n') } };
}

describe('ovn-quorum', () => {
  it.each([
    ['three connected members', central(), raft([1, 1, 1])],
    ['metrics that were not read', central(), {}],
    ['answers that are out of date', central(), raft([0], 3, 10)],
    ['a plunger that could ask nobody', central(), raft([], 0)],
    ['a pod that has just been replaced', central(unready('1m')), raft([1, 1])],
  ])('is quiet about %s', (_, objects, options) => {
    expect(findingsOf(ovnQuorum, [plunger, ...objects], options)).toEqual([]);
  });

  it.each([
    ['critical', 'has lost its quorum', raft([0])],
    ['warning', '2 of 3 members connected, and loses its quorum with the next', raft([1, 1, 0])],
    ['warning', '3 of 4 members connected, and loses its quorum with the next', raft([1, 1, 1], 4)],
  ])('is %s when the database %s', (severity, words, options) => {
    expect(findingOf(ovnQuorum, [plunger, ...central()], options)).toMatchObject({
      severity,
      summary: expect.stringContaining(words),
    });
  });

  it('is a symptom of the member that crashes', () => {
    expect(causesOf(reportOf([plunger, ...central(crashing('1h'))], raft([1, 1])), 'ovn-quorum')).toEqual([
      'pods-failing',
    ]);
  });
});
