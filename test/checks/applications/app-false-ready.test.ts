import { describe, expect, it } from 'vitest';
import { appFalseReady } from '../../../src/checks/applications/app-false-ready.js';
import { PersistentVolumeClaim } from '../../../src/resources/kinds/storage.js';
import { Node } from '../../../src/resources/kinds/node.js';
import { WorkloadMonitor } from '../../../src/resources/kinds/cozystack.js';
import { VirtualMachineInstance } from '../../../src/resources/kinds/kubevirt.js';
import { PostgresCluster } from '../../../src/resources/kinds/postgres.js';
import { Deployment, Pod } from '../../../src/resources/kinds/workloads.js';
import { readyNode, silentNode } from '../../support/builders/cluster.js';
import {
  ago,
  annotations,
  applicationLabels,
  labels,
  object,
  patched,
  renderedBy,
} from '../../support/builders/object.js';
import { ready, waitingFor } from '../../support/builders/platform.js';
import { applicationRelease, failing } from '../../support/builders/releases.js';
import { deployment, pod } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';
import { flagging, linksOf } from '../../support/links.js';

const app = applicationRelease('tenant-a/redis-cache', 'Redis', 'cache');
const monitor = (...patches) =>
  object(
    WorkloadMonitor,
    'tenant-a/redis-cache',
    applicationLabels('Redis', 'cache'),
    { spec: { selector: { app: 'cache' }, replicas: 3, minReplicas: 2 }, status: { operational: false } },
    ...patches,
  );
const member = (name, ...patches) => pod(`tenant-a/${name}`, labels({ app: 'cache' }), ...patches);
const ofKind = (kind) => [app, monitor()].map((one) => patched(one, applicationLabels(kind, 'cache')));
const crashing = member('b', waitingFor('CrashLoopBackOff', '10s', { restartCount: 3 }));

describe('app-false-ready', () => {
  it.each([
    ['an operational monitor', [app, monitor({ status: { operational: true } })]],
    ['a monitor without a verdict', [app, monitor({ status: undefined })]],
    ['an application scaled to zero', [app, monitor({ spec: { replicas: 0 } })]],
    ['a monitor that lags behind its pods', [app, monitor(), member('a'), member('b')]],
    [
      'a starting pod',
      [app, monitor(), member('a'), member('b', waitingFor('ContainerCreating', '9m', { restartCount: 2 }))],
    ],
    ['a release that just became Ready', [patched(app, ready('True', '9m')), monitor()]],
    ['a failing release', [patched(app, failing('boom')), monitor()]],
    ['a release that is being deleted', [patched(app, { metadata: { deletionTimestamp: ago('1s') } }), monitor()]],
    [
      'a hibernated database',
      [
        app,
        monitor(),
        object(PostgresCluster, 'tenant-a/db', renderedBy(app), annotations({ 'cnpg.io/hibernation': 'on' })),
      ],
    ],
    ...['VMInstance', 'VMDisk', 'HTTPCache'].map((kind) => [`the main monitor of ${kind}`, ofKind(kind)]),
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(appFalseReady, objects)).toEqual([]);
  });

  it('warns below the minimum, and is not fooled by the fresh time of a crash loop', () => {
    const finding = findingOf(appFalseReady, [app, monitor(), member('a'), crashing]);
    expect(finding.severity).toBe('warning');
    expect(said(finding)).toContain('1 of 2 pods Ready, 2 needed.\nPod b (3 restarts): CrashLoopBackOff');
    expect(commandsOf(finding).join('\n')).toContain('kubectl -n tenant-a logs b -c main ');
  });

  it('is one critical finding for two monitors without pods, and points at the events', () => {
    const finding = findingOf(appFalseReady, [app, monitor(), monitor({ metadata: { name: 'sentinel' } })]);
    expect(finding.severity).toBe('critical');
    expect(said(finding)).toContain('Monitor sentinel');
    expect(commandsOf(finding)[0]).toBe('kubectl -n tenant-a get events --field-selector type=Warning');
  });

  it('does not take unread pods for missing ones', () => {
    expect(reportOf([app, monitor()], { checks: [appFalseReady], unreadable: [Pod] })).toMatchObject({
      findings: [],
      notChecked: [{ check: 'app-false-ready' }],
    });
  });

  const stuck = member('a', waitingFor('ContainerCreating'), {
    spec: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] },
  });
  it.each([
    [Pod, stuck],
    [PersistentVolumeClaim, object(PersistentVolumeClaim, 'tenant-a/data')],
    [Deployment, deployment('tenant-a/cache', {}, renderedBy(app))],
  ])('is caused by a finding on a $0.kind behind it', (kind, cause) => {
    expect(linksOf([appFalseReady, flagging('fault', kind, cause)], [app, monitor(), stuck, cause])).toEqual([
      'fault > app-false-ready',
    ]);
  });

  it('is caused by the VM behind a launcher pod', () => {
    const instance = object(VirtualMachineInstance, 'tenant-a/worker');
    const owner = { apiVersion: instance.apiVersion, kind: instance.kind, name: 'worker' };
    const launcher = patched(stuck, { metadata: { ownerReferences: [owner] } });
    const checks = [appFalseReady, flagging('vm-not-running', VirtualMachineInstance, instance)];
    expect(linksOf(checks, [app, monitor(), launcher, instance])).toEqual(['vm-not-running > app-false-ready']);
  });

  it("finds a Tenant's monitors in the namespace that it owns, and not beside its release", () => {
    const tenant = applicationRelease('tenant-a/tenant-b', 'Tenant', 'b');
    const inside = (namespace) => monitor(applicationLabels('Tenant', 'b'), { metadata: { namespace } });
    expect(commandsOf(findingOf(appFalseReady, [tenant, inside('tenant-a-b')]))[0]).toContain('-n tenant-a-b ');
    expect(findingsOf(appFalseReady, [tenant, inside('tenant-a')])).toEqual([]);
  });

  it.each([
    ['node-not-ready', silentNode('node-1'), ['node-not-ready > app-false-ready']],
    ['node-not-ready', readyNode('node-1'), []],
    ['drain-blocked', silentNode('node-1'), []],
  ])('blames %s only for a pod that the node holds up (%#)', (check, node, links) => {
    expect(linksOf([appFalseReady, flagging(check, Node, node)], [app, monitor(), stuck, node])).toEqual(links);
  });
});
