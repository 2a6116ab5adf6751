import { describe, expect, it } from 'vitest';
import { podsFailing } from '../../../src/checks/pods/pods-failing.js';
import { requestOf } from '../../../src/facts/pods/node-room.js';
import { ResourceQuota } from '../../../src/resources/kinds/core.js';
import { Node } from '../../../src/resources/kinds/node.js';
import { PersistentVolume } from '../../../src/resources/kinds/storage.js';
import {
  claimIn,
  cordoned,
  crashing,
  deployed,
  mounting,
  onNode,
  readyNode,
  unschedulable,
} from '../../support/builders/cluster.js';
import { annotations, conditions, labels, object, patched } from '../../support/builders/object.js';
import { pod } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const WEB = 'tenant-a/web';
const MISMATCH = "node(s) didn't match Pod's node affinity/selector";
const node = (name, ...patches) =>
  readyNode(name, { status: { allocatable: { cpu: '4', memory: '8Gi' } } }, ...patches);
const tainted = (key, effect = 'NoSchedule') => ({ spec: { taints: [{ key, value: 'x', effect }] } });
const spec = (fields) => ({ spec: fields });
const requesting = (requests) => spec({ containers: [{ name: 'main', resources: { requests } }] });
const required = (rule) => ({ requiredDuringSchedulingIgnoredDuringExecution: rule });
const affinity = (...terms) =>
  spec({
    affinity: { nodeAffinity: required({ nodeSelectorTerms: terms.map((one) => ({ matchExpressions: [one] })) }) },
  });
const apart = spec({
  affinity: {
    podAntiAffinity: required([
      { labelSelector: { matchLabels: { app: 'web' } }, topologyKey: 'kubernetes.io/hostname' },
    ]),
  },
});
const pending = (message, ...patches) =>
  patched(unschedulable('20m', `0/2 nodes are available: ${message}.`), ...patches);
const diagnosed = (message, patch, others, options?) =>
  findingOf(podsFailing, [...deployed(WEB, [pending(message, patch)]), ...others], options);
const advice = ({ remediation }) => remediation.map(({ description }) => description).join('\n');

describe('a pod without a node', () => {
  it('names the label asked for and those present, and does not blame an unrelated cordon', () => {
    const nodes = [node('a', labels({ disk: 'hdd' })), node('b', cordoned('1h'))];
    const finding = diagnosed(
      `1 node(s) were unschedulable, 1 ${MISMATCH}`,
      spec({ nodeSelector: { disk: 'ssd' } }),
      nodes,
    );
    expect(finding.summary).toContain('node selector asks for disk=ssd, which no node has');
    expect(said(finding)).toContain('disk is hdd (a)');
    expect(advice(finding)).not.toMatch(/uncordon|capacity/i);
  });

  it.each([
    [/disk=ssd and zone=b, which no one node has/, spec({ nodeSelector: { disk: 'ssd', zone: 'b' } })],
    [/No node has the label dsik; the nearest is disk/, spec({ nodeSelector: { dsik: 'ssd' } })],
    [
      /affinity asks for zone in \(c,d\) or cores gt \(64\)/,
      affinity({ key: 'zone', operator: 'In', values: ['c', 'd'] }, { key: 'cores', operator: 'Gt', values: ['64'] }),
    ],
  ])('says %s', (words, patch) => {
    const nodes = [node('a', labels({ disk: 'ssd', zone: 'a', cores: '64' })), node('b', labels({ zone: 'b' }))];
    expect(said(diagnosed(`2 ${MISMATCH}`, patch, nodes))).toMatch(words);
  });

  it('uncordons only the node that its selector allows, and only after a question', () => {
    const nodes = [node('a', labels({ disk: 'ssd' }), cordoned('1h')), node('b', cordoned('1h')), node('c')];
    const finding = diagnosed(
      `2 node(s) were unschedulable, 1 ${MISMATCH}`,
      spec({ nodeSelector: { disk: 'ssd' } }),
      nodes,
    );
    expect(finding.summary).toContain('node a is cordoned');
    expect(finding.evidence).toContain('By its node selector (disk=ssd), only a of 3 nodes may take it.');
    expect(finding.remediation.filter(({ effect }) => effect === 'write')).toMatchObject([
      { command: expect.stringContaining('patch node a '), onlyIf: 'the maintenance of node a is over' },
    ]);
  });

  it.each([
    ['dedicated', true],
    ['node.kubernetes.io/disk-pressure', false],
    ['drbd.linbit.com/lost-quorum', false],
    ['node-role.kubernetes.io/control-plane', false],
  ])('names the taint %s, and offers to remove it: %s', (key, removes) => {
    const finding = diagnosed('1 node(s) had untolerated taint(s)', {}, [node('a', tainted(key))]);
    expect(finding.summary).toContain(`node a has the taint ${key}=x:NoSchedule`);
    expect(commandsOf(finding).includes(`kubectl taint node a ${key}:NoSchedule-`)).toBe(removes);
  });

  it('holds no tolerated or preferred taint against it', () => {
    const nodes = [
      node('a', tainted('ok')),
      node('b', tainted('soft', 'PreferNoSchedule')),
      node('c', tainted('hard')),
    ];
    const patch = patched(requesting({ cpu: '5' }), spec({ tolerations: [{ key: 'ok', operator: 'Exists' }] }));
    const finding = diagnosed('1 node(s) had untolerated taint(s), 2 Insufficient cpu', patch, nodes);
    expect(finding.summary).toContain('requests 5 of cpu, but the largest node open to it, a, has 4 in all');
    expect(said(finding)).not.toContain('has the taint');
  });

  describe('that asks for more than is free', () => {
    const others = [
      node('a'),
      node('b'),
      pod('tenant-b/big', onNode('a'), requesting({ memory: '7Gi' })),
      pod('tenant-b/small', onNode('b'), requesting({ memory: '5Gi' })),
      pod('tenant-b/done', onNode('b'), requesting({ memory: '2Gi' }), { status: { phase: 'Succeeded' } }),
    ];

    it('sets the request against the freest node', () => {
      const finding = diagnosed('2 Insufficient memory', requesting({ memory: '4Gi' }), others);
      expect(finding.summary).toContain(
        'requests 4Gi of memory, but the most that is free on a node open to it is 3Gi, on b',
      );
      expect(advice(finding)).toContain('to 3Gi or less');
    });

    it('gives no figure when other namespaces were not read', () => {
      const finding = diagnosed('2 Insufficient memory', requesting({ memory: '4Gi' }), others, {
        namespace: 'tenant-a',
      });
      expect(finding.summary).toContain('more than is free on any node');
    });

    it('counts init containers, sidecars and overhead as the scheduler does', () => {
      const container = (cpu, restartPolicy?) => ({ resources: { requests: { cpu } }, restartPolicy });
      const initContainers = [container('1', 'Always'), container('4')];
      const withMain = (cpu) =>
        pod(WEB, spec({ initContainers, containers: [container(cpu)], overhead: { cpu: '500m' } }));
      expect(['2', '6'].map((cpu) => requestOf(withMain(cpu), 'cpu'))).toEqual([5.5, 7.5]);
    });
  });

  it('names the pods that anti-affinity keeps it from, and the cordoned node that is clear of them', () => {
    const message = "1 node(s) were unschedulable, 1 node(s) didn't match pod anti-affinity rules";
    const workload = deployed(WEB, [onNode('a'), onNode('c'), pending(message, apart)]);
    const nodes = [node('a'), node('b', cordoned('1h')), node('c', cordoned('1h'))];
    const finding = findingOf(podsFailing, [...workload, ...nodes]);
    expect(said(finding)).toMatch(/anti-affinity allows no pod with app=web.*web-abc-0 on a.*node b is cordoned/s);
  });

  it('names the pod that holds its host port', () => {
    const port = spec({ containers: [{ name: 'main', ports: [{ hostPort: 443 }] }] });
    const others = [node('a'), pod('tenant-b/proxy', onNode('a'), port)];
    expect(said(diagnosed("1 node(s) didn't have free ports for the requested pod ports", port, others))).toMatch(
      /host port 443\/TCP.*held by tenant-b\/proxy/s,
    );
  });

  it('names the label that its topology spread lacks', () => {
    const patch = spec({ topologySpreadConstraints: [{ topologyKey: 'zone', whenUnsatisfiable: 'DoNotSchedule' }] });
    const message = "1 node(s) didn't match pod topology spread constraints (missing required label)";
    expect(diagnosed(message, patch, [node('a')]).summary).toContain('needs the label zone');
  });

  it('names the cordoned node that holds its volume', () => {
    const claim = claimIn('Bound', 'tenant-a/data', annotations({ 'volume.kubernetes.io/selected-node': 'b' }));
    const others = [claim, node('a'), node('b', cordoned('1h')), node('c', cordoned('1h'))];
    const message = "2 node(s) were unschedulable, 1 node(s) didn't match PersistentVolume's node affinity";
    expect(diagnosed(message, mounting('data'), others).summary).toMatch(/is on b, and node b is cordoned/);
  });

  it.each([
    ['a', /requests 9 of cpu.*only on a/s],
    ['gone', /on a node that no longer exists/],
  ])('follows a volume that is tied to node %s', (home, words) => {
    const term = { matchFields: [{ key: 'metadata.name', operator: 'In', values: [home] }] };
    const volume = object(
      PersistentVolume,
      'pvc-1',
      spec({ nodeAffinity: { required: { nodeSelectorTerms: [term] } } }),
    );
    const others = [volume, claimIn('Bound', 'tenant-a/data'), node('a'), node('b')];
    const message = '1 Insufficient cpu, 1 node(s) had volume node affinity conflict';
    expect(said(diagnosed(message, patched(mounting('data'), requesting({ cpu: '9' })), others))).toMatch(words);
  });

  it('names a missing claim, and the quota that may have refused it', () => {
    const quota = object(ResourceQuota, 'tenant-a/q', { status: { hard: { 'requests.storage': '1Gi', pods: 9 } } });
    const finding = diagnosed('persistentvolumeclaim "data" not found', mounting('data'), [node('a'), quota]);
    expect(finding.summary).toContain('its claim data does not exist');
    expect(finding.evidence.filter((line) => line.startsWith('Quota'))).toEqual([expect.stringContaining('1Gi')]);
  });

  it('claims nothing about nodes that were not read', () => {
    const finding = diagnosed(`2 ${MISMATCH}`, spec({ nodeSelector: { disk: 'ssd' } }), [], { unreadable: [Node] });
    expect(finding.summary).toContain('do not match its node selector or affinity: disk=ssd');
  });

  describe('that no scheduler has looked at', () => {
    const ignored = (since) => patched(unschedulable(since, ''), conditions());

    it('is quiet for the first seconds, and behind a gate', () => {
      const gated = patched(ignored('5m'), spec({ schedulingGates: [{ name: 'quota' }] }));
      expect(findingsOf(podsFailing, deployed(WEB, [ignored('5s'), gated]))).toEqual([]);
    });

    it('is one incident with the others', () => {
      const objects = [WEB, 'tenant-b/api'].flatMap((path) => deployed(path, [ignored('20m')]));
      expect(reportOf(objects, { checks: [podsFailing] }).incidents).toMatchObject([
        { title: expect.stringContaining('2 workloads get no answer from the scheduler') },
      ]);
    });

    it("is laid to that scheduler's pods", () => {
      const objects = [
        ...deployed(WEB, [patched(ignored('20m'), spec({ schedulerName: 'linstor-scheduler' }))]),
        ...deployed('cozy-linstor/linstor-scheduler', [crashing('1h')]),
      ];
      expect(reportOf(objects, { checks: [podsFailing] }).incidents).toMatchObject([
        { roots: ['pods-failing:Deployment.apps/cozy-linstor/linstor-scheduler'] },
      ]);
    });
  });
});
