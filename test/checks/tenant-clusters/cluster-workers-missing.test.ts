import { describe, expect, it } from 'vitest';
import { clusterWorkersMissing } from '../../../src/checks/tenant-clusters/cluster-workers-missing.js';
import { DataVolume, VirtualMachine, VirtualMachineInstance } from '../../../src/resources/kinds/kubevirt.js';
import { CapiCluster, Machine, MachineHealthCheck, MachineSet } from '../../../src/resources/kinds/tenant-clusters.js';
import { Job } from '../../../src/resources/kinds/workloads.js';
import {
  applicationLabels,
  condition,
  conditions,
  created,
  labels,
  object,
  ownedBy,
} from '../../support/builders/object.js';
import { newerConditions, node, nodeGroup, silent } from '../../support/builders/services.js';
import { cozystack, pod } from '../../support/builders/workloads.js';
import { causesOf, commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const machine = (name, phase, age, ...patches) =>
  object(
    Machine,
    `tenant-a/${name}`,
    labels({ 'cluster.x-k8s.io/deployment-name': 'kubernetes-shop-md0' }),
    { status: { phase } },
    created(age),
    ...patches,
  );
const JOINED = { status: { nodeRef: { name: 'node' } } };
const healthCheck = (...patches) =>
  object(MachineHealthCheck, 'tenant-a/kubernetes-shop-md0', { spec: { nodeStartupTimeout: '10m0s' } }, ...patches);
const LONG_UNREADY = newerConditions(condition('MachinesReady', 'False', '3h'));
const NO_TEMPLATE = newerConditions(
  condition(
    'ScalingUp',
    'True',
    '1h',
    'ScalingUp',
    'Scaling up from 0 to 2 replicas is blocked because TalosConfigTemplate does not exist',
  ),
);
const workerVm = (printableStatus) =>
  object(VirtualMachine, 'tenant-a/m1', {
    spec: {
      runStrategy: 'Always',
      template: { spec: { volumes: [{ name: 'system', dataVolume: { name: 'm1-disk' } }] } },
    },
    status: { printableStatus },
  });

describe('cluster-workers-missing', () => {
  it.each([
    ['an empty group', [nodeGroup(undefined, 0)]],
    [
      'a young scale-up',
      [nodeGroup(1, 2), machine('m0', 'Running', '9d', JOINED), machine('m1', 'Provisioned', '19m')],
    ],
    ['a surge Machine', [nodeGroup(2, 2), machine('m1', 'Provisioning', '50m')]],
    ['a paused group', [nodeGroup(0, 2, NO_TEMPLATE, { spec: { paused: true } })]],
    [
      'a paused cluster',
      [nodeGroup(0, 2, NO_TEMPLATE), object(CapiCluster, 'tenant-a/kubernetes-shop', { spec: { paused: true } })],
    ],
    [
      'a long rollout whose workers join',
      [nodeGroup(1, 2, LONG_UNREADY), machine('m0', 'Running', '9m', JOINED), machine('m1', 'Provisioning', '2m')],
    ],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(clusterWorkersMissing, objects)).toEqual([]);
  });

  it.each([
    ['its TalosConfigTemplate does not exist', [nodeGroup(undefined, 2, NO_TEMPLATE)]],
    ['waits for its bootstrap data', [nodeGroup(0, 1), machine('m1', 'Pending', '1h')]],
    ['VM has not started', [nodeGroup(0, 1), machine('m1', 'Provisioning', '1h')]],
    ['has not joined the cluster', [nodeGroup(0, 1), machine('m1', 'Provisioned', '1h')]],
    [
      'its node is not Ready',
      [nodeGroup(0, 1), machine('m1', 'Running', '9d', JOINED, conditions(condition('NodeHealthy', 'False')))],
    ],
    ['replaced before they join', [nodeGroup(0, 1, LONG_UNREADY), machine('m1', 'Provisioned', '4m'), healthCheck()]],
  ])('names the stage: %s', (stage, objects) => {
    expect(findingOf(clusterWorkersMissing, objects)).toMatchObject({
      severity: 'critical',
      summary: expect.stringContaining(stage),
    });
  });

  it('warns while some workers are ready, and quotes a health check that gave up', () => {
    const gaveUp = healthCheck(conditions(condition('RemediationAllowed', 'False', '1h', 'TooManyUnhealthy')));
    const finding = findingOf(clusterWorkersMissing, [nodeGroup(1, 2), machine('m1', 'Provisioned', '1h'), gaveUp]);
    expect(finding.severity).toBe('warning');
    expect(said(finding)).toContain('TooManyUnhealthy');
    expect(finding.remediation.at(-2)).toMatchObject({
      risk: 'destructive',
      command: 'kubectl -n tenant-a delete machine.cluster.x-k8s.io m1 --wait=false',
    });
  });

  it('shows an old worker that has just fallen early', () => {
    const fallen = machine('m0', 'Running', '9d', JOINED, conditions(condition('NodeHealthy', 'False', '2m')));
    expect(findingOf(clusterWorkersMissing, [nodeGroup(0, 1), fallen]).early).toBe(true);
  });

  it('warns about a rollout whose new workers never join', () => {
    const finding = findingOf(clusterWorkersMissing, [
      nodeGroup(2, 2, LONG_UNREADY),
      machine('m1', 'Provisioned', '4m'),
    ]);
    expect(finding).toMatchObject({
      severity: 'warning',
      summary: expect.stringContaining('unable to replace its workers for 3h'),
    });
  });

  it('forces the upgrade that makes an expired Job again, where the chart renders one', () => {
    const commands = (version) =>
      commandsOf(findingOf(clusterWorkersMissing, [nodeGroup(0, 2, NO_TEMPLATE), cozystack(version)])).join();
    expect(commands('1.6.1')).toMatch(/annotate helmrelease kubernetes-shop .*forceAt/);
    expect(commands('1.6.0')).not.toContain('forceAt');
  });

  it('names the startup timeout only where the chart has that value', () => {
    const remedy = (version) => {
      const group = nodeGroup(0, 1, LONG_UNREADY, applicationLabels('Kubernetes', 'shop'));
      const objects = [group, machine('m1', 'Provisioned', '4m'), healthCheck(), cozystack(version)];
      return JSON.stringify(findingOf(clusterWorkersMissing, objects).remediation).replaceAll('\\', '');
    };
    expect(remedy('1.6.2')).toContain('{"nodeHealthCheck":{"nodeStartupTimeout":"20m"}}');
    expect(remedy('1.5.4')).not.toContain('nodeHealthCheck');
  });

  it("leads into the tenant's cluster by hand, with the kubeconfig in a private file", () => {
    const { remediation } = findingOf(clusterWorkersMissing, [nodeGroup(0, 1), machine('m1', 'Provisioned', '1h')]);
    expect(remediation.filter(({ command }) => command?.includes('kubeconfig'))).toMatchObject([
      {
        effect: 'manual',
        command: expect.stringMatching(/\| sh -c 'umask 077; cat > "\$0"' tenant-a-kubernetes-shop.kubeconfig$/),
      },
      {
        effect: 'manual',
        command: expect.stringMatching(/^kubectl --kubeconfig tenant-a-kubernetes-shop.kubeconfig get/),
      },
    ]);
  });

  it('neither sees churn in the first Machines after a long block, nor deletes them', () => {
    const unblocked = newerConditions(condition('Available', 'False', '3h'), condition('MachinesReady', 'False', '2m'));
    const finding = findingOf(clusterWorkersMissing, [nodeGroup(0, 2, unblocked), machine('m1', 'Provisioning', '2m')]);
    expect(finding.summary).toContain('VM has not started');
    expect(commandsOf(finding).join()).not.toContain('delete');
  });

  it('blames the default group only on the version that omits its Job', () => {
    const text = (version) =>
      said(findingOf(clusterWorkersMissing, [nodeGroup(0, 2, NO_TEMPLATE), cozystack(version)]));
    expect(text('1.6.0')).toContain('renders no such Job');
    expect(text('1.6.1')).not.toContain('renders no such Job');
  });

  it("reads the log of the group's own Job", () => {
    const jobs = ['md0-gpu-1a2b3c', 'md0-4d5e6f'].map((end) =>
      object(Job, `tenant-a/kubernetes-shop-talos-reconcile-${end}`),
    );
    expect(commandsOf(findingOf(clusterWorkersMissing, [nodeGroup(0, 2, NO_TEMPLATE), ...jobs]))[0]).toContain(
      'logs job/kubernetes-shop-talos-reconcile-md0-4d5e6f',
    );
  });

  it('reads the console log only where the launcher keeps one', () => {
    const first = (name) => {
      const launcher = pod('tenant-a/launcher', ownedBy(object(VirtualMachineInstance, 'tenant-a/m1')), {
        spec: { containers: [{ name }] },
      });
      return commandsOf(
        findingOf(clusterWorkersMissing, [nodeGroup(0, 1), machine('m1', 'Provisioned', '1h'), launcher]),
      )[0];
    };
    expect(first('compute')).toBe('virtctl -n tenant-a console m1');
    expect(first('guest-console-log')).toContain('logs launcher -c guest-console-log');
  });

  it("follows a worker to its VM's disk", () => {
    const disk = object(DataVolume, 'tenant-a/m1-disk', { status: { phase: 'ImportInProgress' } });
    const finding = findingOf(clusterWorkersMissing, [
      nodeGroup(0, 1),
      machine('m1', 'Provisioning', '1h'),
      workerVm('Provisioning'),
      disk,
    ]);
    expect(said(finding)).toContain('DataVolume m1-disk is ImportInProgress');
  });

  it('is a symptom of the node that its VM was on', () => {
    const lost = machine('m1', 'Running', '9d', JOINED, conditions(condition('NodeHealthy', 'Unknown')));
    const running = object(VirtualMachineInstance, 'tenant-a/m1', { status: { nodeName: 'n3', phase: 'Running' } });
    expect(
      causesOf(reportOf([nodeGroup(0, 1), lost, running, node('n3', silent('1h'))]), clusterWorkersMissing.id),
    ).toEqual(['node-not-ready']);
  });

  it('reports a group that reads Available with no Machine and no word of a scale-up', () => {
    expect(findingOf(clusterWorkersMissing, [nodeGroup(undefined, 1)]).summary).toContain(
      'Machines are not being created',
    );
    expect(findingsOf(clusterWorkersMissing, [nodeGroup(undefined, 1)], { unreadable: [Machine] })).toEqual([]);
  });

  it.each([true, false])('knows a Machine without labels by its owner, with the MachineSet read: %s', (isRead) => {
    const set = object(MachineSet, 'tenant-a/kubernetes-shop-md0-x7k2p', ownedBy(nodeGroup(0, 1)));
    const objects = (age) => [
      nodeGroup(0, 1),
      machine('m1', 'Provisioned', age, { metadata: { labels: undefined } }, ownedBy(set)),
      ...(isRead ? [set] : []),
    ];
    expect(findingOf(clusterWorkersMissing, objects('1h')).summary).toContain('for 1h: a VM runs but has not joined');
    expect(findingsOf(clusterWorkersMissing, objects('5m'))).toEqual([]);
  });
});
