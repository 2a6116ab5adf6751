import { describe, expect, it } from 'vitest';
import { podsFailing } from '../../../src/checks/pods/pods-failing.js';
import { ResourceQuota } from '../../../src/resources/kinds/core.js';
import { EtcdCluster } from '../../../src/resources/kinds/tenant-clusters.js';
import { CronJob, Job, StatefulSet } from '../../../src/resources/kinds/workloads.js';
import {
  cordoned,
  crashing,
  creating,
  deleting,
  deployed,
  onNode,
  readyNode,
  refused,
  silentNode,
  unready,
  unschedulable,
  waiting,
} from '../../support/builders/cluster.js';
import {
  ago,
  condition,
  conditions,
  created,
  labels,
  object,
  ownedBy,
  patched,
} from '../../support/builders/object.js';
import { controlPlane, etcdMember } from '../../support/builders/services.js';
import { pod, warningEvent } from '../../support/builders/workloads.js';
import { brief, causesOf, commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const WEB = 'tenant-a/web';
const OOM = { reason: 'OOMKilled', exitCode: 137 };
const limited = (memory) => ({ spec: { containers: [{ name: 'main', resources: { limits: { memory } } }] } });
const evicted = patched(unready('1h'), {
  status: { phase: 'Failed', reason: 'Evicted', message: 'The node was low on memory.' },
});
const cronJob = (status = {}) => object(CronJob, 'tenant-a/backup', { status });
const job = (name, since, outcome, ...patches) =>
  object(
    Job,
    `tenant-a/${name}`,
    created(since),
    conditions(condition(outcome, 'True', since, 'BackoffLimitExceeded')),
    ...patches,
  );
const activeJob = (path = 'tenant-a/work') => object(Job, path, { status: { active: 1 } });
const exited = patched(unready('8m', { state: { terminated: OOM } }), created('8m'), { status: { phase: 'Failed' } });
const statefulSet = (status) =>
  object(StatefulSet, WEB, { spec: { replicas: 3 }, status: { observedGeneration: 1, ...status } });

describe('pods-failing', () => {
  it.each([
    ['a rollout that is starting', deployed(WEB, [{}, creating('4m'), unready('9m')], 2)],
    [
      'a claim that is being made',
      deployed(WEB, [unschedulable('20s', 'pod has unbound immediate PersistentVolumeClaims')]),
    ],
    [
      'old restarts',
      deployed(WEB, [
        {
          status: {
            containerStatuses: [{ name: 'main', ready: true, restartCount: 41, lastState: { terminated: OOM } }],
          },
        },
      ]),
    ],
    ['an evicted pod with a replacement', deployed(WEB, [evicted, {}], 1)],
    ['zero replicas', deployed(WEB, [evicted], 0)],
    ['a pod that is being deleted', deployed(WEB, [{}, patched(crashing('1h'), deleting('10s'))], 1)],
    ['a launcher', [pod(WEB, unready('1h'), labels({ 'kubevirt.io': 'virt-launcher' }))]],
    ['an importer', [pod(WEB, crashing('1h'), labels({ app: 'containerized-data-importer' }))]],
    [
      'a failed run before a good one',
      [job('b-1', '2h', 'Failed', ownedBy(cronJob())), job('b-2', '1h', 'Complete', ownedBy(cronJob()))],
    ],
    [
      'a failed run before a good one that was not kept',
      [cronJob({ lastSuccessfulTime: ago('1h') }), job('b-1', '2h', 'Failed', ownedBy(cronJob()))],
    ],
    ['a Job that works for long', [activeJob(), pod(WEB, unready('2h'), ownedBy(activeJob()))]],
    [
      'a failed migration, which has its own check',
      [object(Job, 'cozy-system/cozystack-migration-hook', conditions(condition('Failed', 'True')))],
    ],
    [
      'pods on a node in a planned reboot',
      [silentNode('node-1', '10m', cordoned('20m')), ...deployed(WEB, [crashing('1h')])],
    ],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(podsFailing, objects)).toEqual([]);
  });

  it.each([
    ['an image that fails', '1m', deployed(WEB, [waiting('1m', 'ErrImagePull')])],
    ['a pod without a node', '9m', deployed(WEB, [unschedulable('9m', 'no room')])],
    ['the first crashes of an old pod', '20s', deployed(WEB, [crashing('20s', {}, '10s')])],
    ['a refusal', '1m', refused(WEB, 'no', '1m')],
  ])('shows %s after %s as early, in the incident that it will keep', (_, since, objects) => {
    const [young, old] = [objects, deployed(WEB, [crashing('1h')])].map((all) =>
      reportOf(all, { checks: [podsFailing] }),
    );
    expect(young.findings).toMatchObject([{ severity: 'info', early: true, since: ago(since) }]);
    expect(young.incidents[0].id).toBe(old.incidents[0].id);
  });

  it('is not made early by a young fault beside an old one', () => {
    const finding = findingOf(podsFailing, deployed(WEB, [crashing('20s', OOM, '10s'), waiting('1h', 'ErrImagePull')]));
    expect(finding).toMatchObject({ severity: 'critical', since: ago('1h') });
  });

  it.each([
    [/exits with code 1 \(CrashLoopBackOff\).*14 restarts/s, crashing('6m')],
    [/CrashLoopBackOff/, crashing('20s')],
    [
      /exits with code 2.*3 restarts/s,
      unready('6m', { restartCount: 3, lastState: { terminated: { exitCode: 2, finishedAt: ago('2m') } } }),
    ],
    [/OOMKilled at its memory limit of 256Mi/, patched(crashing('6m', OOM), limited('256Mi'))],
    [
      /example.org\/main:v1 cannot be pulled \(ImagePullBackOff\): that name or tag.*: not found/s,
      waiting('6m', 'ImagePullBackOff', 'not found'),
    ],
    [
      /CreateContainerConfigError\): its Secret db does not exist/,
      waiting('6m', 'CreateContainerConfigError', 'secret "db" not found'),
    ],
    [/3 Insufficient memory/, unschedulable('11m', '0/3 nodes are available: 3 Insufficient memory.')],
    [/has not been ready for 16m/, unready('16m')],
    [/have not been created in 16m/, creating('16m')],
    [
      /container setup exits with code 1/,
      patched(waiting('6m', 'PodInitializing'), {
        status: { initContainerStatuses: [{ ...crashing('6m').status.containerStatuses[0], name: 'setup' }] },
      }),
    ],
    [/Evicted.*low on memory/s, evicted],
  ])('reports %s', (words, patch) => {
    const finding = findingOf(podsFailing, deployed(WEB, [patch]));
    expect(finding).toMatchObject({ severity: 'critical', resource: { kind: 'Deployment', name: 'web' } });
    expect(said(finding)).toMatch(words);
    expect(commandsOf(finding).join()).not.toContain('delete');
  });

  it('gives one warning for an owner that still has a ready pod, and asks for the previous log', () => {
    const finding = findingOf(podsFailing, deployed(WEB, [crashing('1h'), crashing('1h'), {}]));
    expect(finding.severity).toBe('warning');
    expect(commandsOf(finding)[0]).toBe('kubectl -n tenant-a logs web-abc-0 -c main --previous --tail=50');
  });

  it("gives one finding for an operator's pods", () => {
    const member = (name) => ownedBy(object({ apiVersion: EtcdCluster.apiVersion, kind: 'EtcdMember' }, name));
    const pods = ['a', 'b'].map((name) =>
      pod(`tenant-a/${name}`, crashing('1h'), member(name), labels({ 'etcd-operator.cozystack.io/cluster': 'etcd' })),
    );
    expect(findingOf(podsFailing, pods).summary).toContain('EtcdCluster tenant-a/etcd has 0 of 2 pods ready');
  });

  it("finds a pod's Deployment when ReplicaSets were not read", () => {
    expect(findingOf(podsFailing, deployed(WEB, [crashing('1h')]).slice(2)).resource.kind).toBe('Deployment');
  });

  it("names the tenant's default limit", () => {
    const objects = [
      ...deployed(WEB, [patched(crashing('1h', OOM), limited('128Mi'))]),
      object(ResourceQuota, 'tenant-a/tenant-quota'),
    ];
    expect(said(findingOf(podsFailing, objects))).toContain('tenant-range-limits');
  });

  it.each([
    ['Unhealthy', 'Readiness probe failed: 503', unready('1h')],
    ['FailedMount', 'MountVolume.SetUp failed for volume "tls" : secret "tls" not found', creating('6m')],
  ])('quotes %s', (reason, message, patch) => {
    const objects = deployed(WEB, [patch]);
    expect(said(findingOf(podsFailing, [...objects, warningEvent(objects[2], reason, message)]))).toContain(message);
  });

  it('quotes a refusal from a condition or an event, and reports missing pods after the event has expired', () => {
    const short = statefulSet({ replicas: 0 });
    expect(said(findingOf(podsFailing, refused(WEB, 'no such account')))).toContain('no such account');
    expect(said(findingOf(podsFailing, [short, warningEvent(short, 'FailedCreate', 'forbidden')]))).toContain(
      'forbidden',
    );
    expect(findingOf(podsFailing, [short]).summary).toContain('only 0 of its pods were created');
  });

  it('ignores a refusal that a StatefulSet has got past', () => {
    const starting = statefulSet({ replicas: 1 });
    const first = pod('tenant-a/web-0', ownedBy(starting), creating('1m'));
    expect(
      findingsOf(podsFailing, [starting, first, warningEvent(starting, 'FailedCreate', 'forbidden', '9m')]),
    ).toEqual([]);
  });

  it('reports only the last failed run of a CronJob, and an old one-off Job as a notice', () => {
    const runs = [job('b-1', '3d', 'Failed', ownedBy(cronJob())), job('b-2', '2d', 'Failed', ownedBy(cronJob()))];
    expect(findingsOf(podsFailing, [...runs, job('once', '9d', 'Failed')]).map(brief)).toEqual([
      'warning pods-failing backup',
      'info pods-failing once',
    ]);
  });

  it.each([
    ['in new pods', [0, 1, 2].map((index) => pod(`tenant-a/work-${index}`, exited, ownedBy(activeJob())))],
    [
      'in one pod',
      [
        pod(WEB, ownedBy(activeJob()), {
          status: {
            containerStatuses: [
              {
                name: 'main',
                ready: true,
                restartCount: 4,
                lastState: { terminated: { ...OOM, finishedAt: ago('1m') } },
              },
            ],
          },
        }),
      ],
    ],
  ])('reports an active Job that is killed again and again %s', (_, pods) => {
    expect(findingOf(podsFailing, [activeJob(), ...pods]).summary).toMatch(/cannot finish.*OOMKilled/);
  });

  it('sees a crash loop in the seconds that its container runs', () => {
    const lastState = { terminated: { ...OOM, startedAt: ago('4m10s'), finishedAt: ago('4m') } };
    const between = unready('4m', { restartCount: 7, lastState });
    expect(said(findingOf(podsFailing, deployed(WEB, [between])))).toContain('OOMKilled');
  });

  it.each([
    ['3m', 0],
    ['6m', 2],
  ])('gives a node that came back %s ago time to start its pods', (since, expected) => {
    const node = readyNode('node-1', conditions(condition('Ready', 'True', since)));
    const pods = [...deployed(WEB, [creating('40m')]), ...deployed('tenant-a/api', [unready('40m')])];
    expect(findingsOf(podsFailing, [node, ...pods])).toHaveLength(expected);
  });

  it("keeps an incident's id when another pod of the same custom resource fails", () => {
    const incidents = (...names) =>
      reportOf([etcdMember('ok'), ...names.map((name) => etcdMember(name, crashing('1h')))], {
        checks: [podsFailing],
      }).incidents.map(({ id }) => id);
    expect(incidents('a')).toHaveLength(1);
    expect(incidents('b')).toEqual(incidents('a'));
    expect(incidents('b', 'c')).toEqual(incidents('a'));
  });

  it.each([
    [1, ['pods-failing']],
    [2, []],
  ])('blames API servers that crash on an etcd StatefulSet only without quorum: %i of 3', (readyReplicas, causes) => {
    const etcd = object(StatefulSet, 'tenant-root/etcd', {
      spec: { replicas: 3 },
      status: { replicas: 3, readyReplicas },
    });
    const member = pod('tenant-root/etcd-0', ownedBy(etcd), crashing('1h'));
    const servers = deployed('tenant-a/kubernetes-shop', [crashing('1h')]);
    const report = reportOf([etcd, member, controlPlane('NotReady'), ...servers], { checks: [podsFailing] });
    expect(causesOf(report, 'pods-failing')).toEqual(causes);
  });

  it('names every failing container of a pod, the one killed for memory first', () => {
    const [app, sidecar] = [crashing('1h'), crashing('1h', OOM)].map(({ status }) => status.containerStatuses[0]);
    const both = patched(crashing('1h'), { status: { containerStatuses: [app, { ...sidecar, name: 'sidecar' }] } });
    expect(said(findingOf(podsFailing, deployed(WEB, [both])))).toMatch(
      /sidecar is OOMKilled.*also container main exits/s,
    );
  });

  it('says how a pod crashes on a node that is not Ready but still answers', () => {
    const node = readyNode('node-1', conditions(condition('Ready', 'False', '30m', 'KubeletNotReady')));
    expect(said(findingOf(podsFailing, [node, ...deployed(WEB, [crashing('1h')])]))).toContain('exits with code 1');
  });

  describe('a pod that only a drained node can take', () => {
    const drained = deployed(WEB, [
      unschedulable('40m', '1 node(s) were unschedulable, 2 node(s) had volume node affinity conflict'),
    ]);

    it('waits out a planned reboot', () => {
      expect(findingsOf(podsFailing, [silentNode('node-1', '12m', cordoned('41m')), ...drained])).toEqual([]);
    });

    it('joins the incident of a node that does not return', () => {
      const report = reportOf([silentNode('node-1', '20m', cordoned('41m')), ...drained]);
      expect(causesOf(report, 'pods-failing')).toEqual(['node-not-ready']);
    });

    it('points at a cordon that was forgotten', () => {
      const { remediation } = findingOf(podsFailing, [readyNode('node-1', cordoned('41m')), ...drained]);
      expect(remediation[0]?.description).toContain('uncordon');
    });
  });

  it.each([
    ['40m', ['node-not-ready']],
    ['3h', []],
  ])("blames a sibling's fallen node for a pod that turned unready with it: %s ago", (since, causes) => {
    const members = [etcdMember('a', unready(since)), etcdMember('b', onNode('n2'), unready('40m'))];
    expect(causesOf(reportOf([silentNode('n2', '40m'), ...members]), 'pods-failing')).toEqual(causes);
  });

  it('forgets a missing Secret once the pod has got as far as its network', () => {
    const objects = deployed(WEB, [creating('30m')]);
    const report = reportOf([
      ...objects,
      warningEvent(objects[2], 'FailedMount', 'secret "tls" not found', '29m'),
      warningEvent(objects[2], 'FailedCreatePodSandBox', 'no network'),
    ]);
    expect(causesOf(report, 'pods-failing')).toEqual(['pod-network-failed']);
    expect(report.findings.map(said).join()).not.toContain('Secret');
  });
});
