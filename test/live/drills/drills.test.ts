import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { MINUTE } from '../../../src/support/time.js';
import { until } from '../support/http.js';
import { startNodeControllers } from './controllers.js';
import { startDrillCluster } from './drill-cluster.js';
import { claim, manifest, mounting, service, storageClass, template, workload } from './manifests.js';
import { MISSING_TAG } from './pod-status.js';

/** Past every grace period of these faults. */
const LATER = 16 * MINUTE;
const CURED = { status: 0, stdout: expect.stringMatching(/Incident \w+ is gone/) };

let cluster: Awaited<ReturnType<typeof startDrillCluster>>;

beforeAll(async () => {
  cluster = await startDrillCluster();
  return cluster.stop;
});

const rolledOut = (namespace: string, name: string) => cluster.kubectl(`-n ${namespace} rollout status ${name}`);
const field = (object: string, path: string) => cluster.kubectl(`get ${object} -o jsonpath={${path}}`);

describe('with real controllers', { timeout: 10 * MINUTE }, () => {
  it('a rollout, and scaling up and down, raise nothing at any stage', async () => {
    const { apply, look, sees, standIns } = cluster;
    const seen: string[][] = [];
    standIns.afterChange = async () =>
      void seen.push(
        (await look()).findings
          .filter(({ severity, early }) => early || severity !== 'info')
          .map(({ summary }) => summary),
      );
    onTestFinished(() => void (standIns.afterChange = undefined));
    const budget = { selector: { matchLabels: { app: 'web' } }, maxUnavailable: 1 };
    await apply(
      'healthy',
      storageClass('lazy', { volumeBindingMode: 'WaitForFirstConsumer' }),
      manifest('policy/v1', 'PodDisruptionBudget', 'web', { spec: budget }),
      ...['web', 'db'].map(service),
    );
    const stages = [
      ['v1', 1],
      ['v1', 2],
      ['v2', 2],
      ['v2', 0],
    ] as const;
    for (const [tag, replicas] of stages) {
      await apply(
        'healthy',
        workload('Deployment', 'web', { replicas, template: template('web', tag) }),
        workload('StatefulSet', 'db', {
          replicas,
          template: template('db', tag),
          volumeClaimTemplates: [claim('data', 'lazy')],
        }),
        workload('DaemonSet', 'agent', {
          template: template('agent', tag),
          updateStrategy: { rollingUpdate: { maxUnavailable: 2 } },
        }),
        manifest('batch/v1', 'Job', `migrate-${tag}`, {
          spec: { template: template('migrate', tag, { restartPolicy: 'Never' }) },
        }),
      );
      await rolledOut('healthy', 'deployment/web statefulset/db daemonset/agent');
    }
    expect(seen.length).toBeGreaterThan(3 * stages.length);
    expect(seen.flat()).toEqual([]);
    await cluster.kubectl('-n healthy delete services --all');
    await sees([], LATER);
  });

  it('a quota that refuses a pod is raised, once a person agrees', async () => {
    const { apply, sees, fix } = cluster;
    await apply('quota', manifest('v1', 'ResourceQuota', 'small', { spec: { hard: { pods: '2' } } }));
    await until('the quota to count', () => field('-n quota quota/small', '.status.used.pods'));
    await apply('quota', workload('Deployment', 'web', { replicas: 3 }), service('web'));
    const [incident] = (await sees(['warning quota-exceeded small'])).incidents;
    expect(await fix(incident, { typing: 'small' })).toMatchObject(CURED);
    expect(await field('-n quota replicasets', '..annotations')).toContain('doctor-retry-at');
    await rolledOut('quota', 'deployment/web');
    await sees([], LATER);
  });

  it('a StatefulSet that keeps its broken pod after a correction is freed', async () => {
    const { apply, sees, fix } = cluster;
    const use = (tag: string) =>
      apply('stateful', workload('StatefulSet', 'db', { replicas: 2, template: template('db', tag) }), service('db'));
    await use('v1');
    await rolledOut('stateful', 'statefulset/db');
    await use(MISSING_TAG);
    const [early] = (await sees(['early pods-failing db'])).incidents;
    expect(early.fixCommand).toBeUndefined();

    await use('v2');
    const incident = await until('the cure', async () =>
      (await sees(['warning pods-failing db'], LATER)).incidents.find(({ fixCommand }) => fixCommand),
    );
    expect(incident.id).toBe(early.id);
    expect(await fix(incident)).toMatchObject(CURED);
    expect(await field('-n stateful pods', '..spec.containers[0].image')).toBe('example.org/db:v2 example.org/db:v2');
    await sees([], LATER);
  });

  it('a claim of a class that does not exist binds when a person creates the class', async () => {
    const { apply, sees } = cluster;
    await apply(
      'claims',
      claim('data', 'fast'),
      workload('Deployment', 'web', { template: template('web', 'v1', mounting('data')) }),
      service('web'),
    );
    await sees(['early volume-pending data']);
    const [incident] = (await sees(['critical volume-pending data'], LATER)).incidents;
    expect(incident.remediation[0].description).toContain('Create storage class fast');
    await apply('claims', storageClass('fast'));
    await sees([], LATER);
  });

  it("a deleted claim's volume goes to the new claim, once its name is typed", async () => {
    const { apply, kubectl, sees, fix } = cluster;
    const { accessModes, resources } = claim('data', '').spec;
    const spec = { accessModes, capacity: resources.requests, hostPath: { path: '/volumes/kept' } };
    await apply('released', manifest('v1', 'PersistentVolume', 'kept', { spec }), claim('data', ''));
    await kubectl('-n released wait pvc/data --for=jsonpath={.status.phase}=Bound --timeout=2m');
    await kubectl('-n released delete pvc/data');
    await kubectl('wait pv/kept --for=jsonpath={.status.phase}=Released --timeout=2m');
    await apply('released', claim('data', ''));
    const [incident] = (await sees(['early volume-pending data'])).incidents;
    expect(await fix(incident, { typing: 'kept' })).toMatchObject(CURED);
    expect(await field('-n released pvc/data', '.spec.volumeName')).toBe('kept');
  });

  it('a namespace goes with the finalizer that holds its last object', async () => {
    const { apply, kubectl, sees, fix } = cluster;
    const metadata = { finalizers: ['example.org/cleanup'] };
    const spec = { suspend: true, template: template('export', 'v1', { restartPolicy: 'Never' }) };
    await apply('held', manifest('batch/v1', 'Job', 'export', { metadata, spec }));
    await kubectl('delete namespace held --wait=false');
    await kubectl('wait namespace/held --for=condition=NamespaceFinalizersRemaining --timeout=2m');
    await sees([]);
    const { incidents, findings } = await sees(['warning deletion-stuck export'], LATER);
    expect(findings.find(({ check }) => check === 'namespace-stuck').summary).toContain('it still holds jobs.batch');
    expect(await fix(incidents[0], { ahead: LATER, typing: 'export' })).toMatchObject(CURED);
    await kubectl('wait namespace/held --for=delete --timeout=2m');
    await sees([], LATER);
  });

  it('a dead node is early, then critical; fenced, it gives up its pods; back, it loses the taint', async () => {
    const { apply, kubeconfig, kubectl, sees, fix, standIns } = cluster;
    await apply('outage', workload('StatefulSet', 'db'), service('db'));
    await rolledOut('outage', 'statefulset/db');
    const nodeOfPod = () => field('-n outage pod/db-0', '.spec.nodeName');
    const node = await nodeOfPod();
    onTestFinished(startNodeControllers(kubeconfig));
    standIns.poweredOff.add(node);
    const [early] = (await sees([`early node-not-ready ${node}`])).incidents;
    const [incident] = (await sees([`critical node-not-ready ${node}`], LATER)).incidents;
    expect(incident.id).toBe(early.id);

    // It waits for the node between the fence and its removal.
    const fixing = fix(incident, { ahead: LATER, typing: node });
    const moved = until('the pod to move', async () => (await nodeOfPod()) !== node);
    expect(await Promise.race([moved, fixing])).toBe(true);
    await rolledOut('outage', 'statefulset/db');
    await sees([`critical node-not-ready ${node}`], LATER);

    standIns.poweredOff.clear();
    const fixed = await fixing;
    expect(fixed.stdout).toMatch(/Incident \w+ is gone/);
    expect(fixed.stdout).toContain('spec.taints: gains {"key":"node.kubernetes.io/out-of-service"');
    expect(await field(`node/${node}`, '.spec.taints')).not.toContain('out-of-service');
    await sees([], LATER);

    await kubectl(`taint node ${node} node.kubernetes.io/out-of-service=nodeshutdown:NoExecute`);
    const [forgotten] = (await sees([`warning node-out-of-service ${node}`], LATER)).incidents;
    expect(await fix(forgotten, { ahead: LATER })).toMatchObject(CURED);
    await sees([], LATER);
  });
});
