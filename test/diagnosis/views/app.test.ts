import { step } from '../../../src/remedies/step.js';
import { describe, expect, it } from 'vitest';
import { defineCheck } from '../../../src/checks/check.js';
import { appView } from '../../../src/diagnosis/views/app.js';
import { Kafka, KafkaNodePool, OpenSearchCluster } from '../../../src/resources/kinds/applications.js';
import { PersistentVolumeClaim } from '../../../src/resources/kinds/storage.js';
import { ValidatingWebhookConfiguration } from '../../../src/resources/kinds/cluster.js';
import { Node } from '../../../src/resources/kinds/node.js';
import { ApplicationDefinition, WorkloadMonitor } from '../../../src/resources/kinds/cozystack.js';
import { Job, Pod, ReplicaSet } from '../../../src/resources/kinds/workloads.js';
import { need } from '../../../src/snapshot/needs.js';
import { findingsOn } from '../../../src/verdicts/verdict.js';
import {
  annotations,
  applicationLabels,
  condition,
  conditions,
  labels,
  object,
  ownedBy,
  patched,
  renderedBy,
} from '../../support/builders/object.js';
import { applicationRelease, inventory, release } from '../../support/builders/releases.js';
import { deployment, pod } from '../../support/builders/workloads.js';
import { cozy, dumpFile } from '../../support/cli.js';
import { brief, reportOf } from '../../support/diagnose.js';

// Small checks of the test's own, so that the page is tested apart from the rules.
const explanation = { detects: '', why: '', lookAlikes: '', remedy: '', never: '' };
const flagging = (id, kind, more?) =>
  defineCheck({
    id,
    area: 'cluster',
    title: id,
    explanation,
    examines: [need(kind)],
    subjects: ({ snapshot }) => snapshot.all(kind).filter(({ metadata }) => metadata.labels?.broken),
    examine: (subject) => ({
      severity: 'critical',
      summary: id,
      evidence: [],
      remedy: [step('Look.')],
      ...more?.(subject),
    }),
  });
const checks = [
  flagging('bad-node', Node),
  flagging('bad-claim', PersistentVolumeClaim),
  flagging('bad-pod', Pod, ({ spec }) => ({
    causes: [
      findingsOn(Node.ref(undefined, spec.nodeName)),
      findingsOn(PersistentVolumeClaim.ref('tenant-a', spec.volumes?.[0].persistentVolumeClaim.claimName ?? '')),
    ],
  })),
];

const BROKEN = labels({ broken: 'yes' });
const UNREADY = patched(BROKEN, conditions(condition('Ready', 'False')));
const vpn = applicationRelease('tenant-a/vpn-office', 'VPN', 'office');
const workload = deployment('tenant-a/vpn-office', {}, renderedBy(vpn));
const replicaSet = object(ReplicaSet, 'tenant-a/vpn-office-1', ownedBy(workload));
const podOf = (name, ...patches) => pod(`tenant-a/${name}`, ownedBy(replicaSet), ...patches);
const MOUNTS = { spec: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] } };
const claim = (phase, ...patches) => object(PersistentVolumeClaim, 'tenant-a/data', { status: { phase } }, ...patches);
const base = [vpn, workload, replicaSet];

const page = (objects, name, options = {}) => reportOf(objects, { checks, view: appView(name), ...options });
const lines = (node, depth = 0) => [
  `${' '.repeat(depth)}${node.verdict} ${node.label}${node.rootCause ? ' <' : ''}`,
  ...node.children.flatMap((child) => lines(child, depth + 1)),
];
const treeOf = (objects, name = 'office', options = {}) => lines(page(objects, name, options).sections[0].root);

describe("an application's tree", () => {
  it('runs from the release to pods and volumes', () => {
    expect(treeOf([...base, podOf('p', MOUNTS), claim('Bound')])).toEqual([
      'ok VPN/office',
      ' ok HelmRelease vpn-office',
      '  ok Deployment vpn-office',
      '   ok Pod p',
      '    ok PVC data',
    ]);
  });

  it('misses no readiness in what runs nothing, and names a note on it', () => {
    const rendered = (...patches) => [
      vpn,
      object(ValidatingWebhookConfiguration, 'admission', renderedBy(vpn), ...patches),
    ];
    const noting = { checks: [flagging('noted', ValidatingWebhookConfiguration, () => ({ severity: 'info' }))] };
    expect(treeOf(rendered(), 'office', noting)).toEqual(['ok VPN/office', ' ok HelmRelease vpn-office']);
    expect(page(rendered(BROKEN), undefined, noting).sections[0].rows).toEqual([
      ['tenant-a', 'VPN/office', 'info', '-', 'noted'],
    ]);
  });

  it('marks the root cause and not its symptom', () => {
    expect(treeOf([...base, podOf('p', MOUNTS, UNREADY), claim('Pending', BROKEN)]).slice(3)).toEqual([
      '   critical Pod p',
      '    critical PVC data <',
    ]);
  });

  it("draws a cause from outside beneath what it hurts, and leaves out others' findings", () => {
    const objects = [...base, podOf('p', UNREADY), object(Node, 'node-1', BROKEN), pod('tenant-a/other', BROKEN)];
    expect(treeOf(objects).slice(3)).toEqual(['   critical Pod p', '    critical Node node-1 <']);
    expect(page(objects, 'office').findings.map(brief)).toEqual(['critical bad-node node-1', 'critical bad-pod p']);
  });

  it('is never ok about what was not read, or is not ready', () => {
    expect(treeOf([...base, podOf('p')], 'office', { unreadable: [Pod] })).toEqual([
      'unknown VPN/office',
      ' ok HelmRelease vpn-office',
      '  ok Deployment vpn-office',
      ' unknown Pods',
    ]);
    const foreign = object({ apiVersion: 'example.org/v1', kind: 'Widget' }, 'tenant-a/w');
    const secret = object({ apiVersion: 'v1', kind: 'Secret' }, 'tenant-a/s');
    const search = object(OpenSearchCluster, 'tenant-a/o', { status: { phase: 'RUNNING' } });
    expect(treeOf([patched(vpn, inventory([foreign, secret, workload, search])), search]).slice(2)).toEqual([
      '  unknown Widget w',
      '  info Deployment vpn-office',
      '  unknown OpenSearchCluster o',
    ]);
  });

  it("follows child releases, but not into a tenant's own cluster", () => {
    const namesake = deployment('tenant-a/coredns');
    const remote = release('tenant-a/vpn-office-dns', renderedBy(vpn), inventory([namesake]), {
      spec: { kubeConfig: { secretRef: { name: 'admin' } } },
    });
    const child = release('tenant-a/vpn-office-system', renderedBy(vpn), applicationLabels('VPN', 'office'));
    expect(treeOf([vpn, remote, namesake, child, deployment('tenant-a/core', {}, renderedBy(child))]).slice(2)).toEqual(
      ['  ok HelmRelease vpn-office-dns', '  ok HelmRelease vpn-office-system', '   ok Deployment core'],
    );
  });

  it('finds pods whose owner is not read, by their labels or their monitor', () => {
    const unread = ownedBy(object({ apiVersion: 'example.org/v1', kind: 'PodSet' }, 'tenant-a/set'));
    const monitor = object(WorkloadMonitor, 'tenant-a/m', renderedBy(vpn), { spec: { selector: { app: 'x' } } });
    const pods = [
      pod('tenant-a/a', unread, labels({ app: 'x' })),
      pod('tenant-a/b', unread, applicationLabels('VPN', 'office')),
    ];
    expect(treeOf([vpn, monitor, ...pods, pod('tenant-a/c', unread)]).slice(2)).toEqual(['  ok Pod a', '  ok Pod b']);
  });

  it('judges an object that reports no readiness by what runs beneath it', () => {
    const kafka = object(Kafka, 'tenant-a/k', renderedBy(vpn), conditions(condition('Ready', 'True')));
    const pool = (name) => object(KafkaNodePool, `tenant-a/${name}`, labels({ 'strimzi.io/cluster': 'k' }));
    const broker = pod('tenant-a/k-a-0', labels({ 'strimzi.io/cluster': 'k', 'strimzi.io/pool-name': 'a' }));
    expect(treeOf([vpn, kafka, pool('a'), pool('b'), broker]).slice(3)).toEqual([
      '   ok KafkaNodePool a',
      '    ok Pod k-a-0',
      '   unknown KafkaNodePool b',
    ]);
  });

  it('gives a hook to the release with the longest matching name', () => {
    const hook = (name) => object(Job, `tenant-a/${name}`, annotations({ 'helm.sh/hook': 'post-upgrade' }));
    const other = applicationRelease('tenant-a/vpn-office-2', 'VPN', 'office-2');
    expect(treeOf([vpn, other, hook('vpn-office-init'), hook('vpn-office-2-init')]).slice(2)).toEqual([
      '  info Job vpn-office-init',
    ]);
  });

  it('folds many pods and keeps the troubled, except with --verbose', () => {
    const objects = [...base, ...Array.from({ length: 40 }, (_, n) => podOf(`p${n + 10}`)), podOf('z', UNREADY)];
    expect(treeOf(objects).slice(3)).toEqual([
      '   critical Pod z <',
      '   ok Pod p10',
      '   ok Pod p11',
      '   ok 38 more Pods',
    ]);
    expect(treeOf(objects, 'office', { view: appView('office', true) })).toHaveLength(44);
  });

  it('survives objects that own each other', () => {
    expect(
      treeOf([patched(vpn, inventory([workload])), patched(workload, ownedBy(replicaSet)), replicaSet]),
    ).toHaveLength(3);
  });
});

describe("an application's name", () => {
  const objects = [
    applicationRelease('tenant-a/kubernetes-nodes-x', 'KubernetesNodes', 'x'),
    applicationRelease('tenant-a/kubernetes-nodes-y', 'Kubernetes', 'nodes-y'),
    applicationRelease('tenant-a/postgres-db', 'Postgres', 'db'),
    applicationRelease('tenant-b/postgres-db', 'Postgres', 'db'),
    applicationRelease('tenant-a/proxy-edge', 'Proxy', 'edge'),
    applicationRelease('tenant-root/tenant-root', 'Tenant', 'tenant-root'),
    object(ApplicationDefinition, 'proxy', { spec: { application: { kind: 'Proxy', plural: 'proxies' } } }),
  ];
  const refusal = (name, options = {}) => {
    try {
      return page(objects, name, options);
    } catch (error) {
      return `${error.message} ${error.nextStep}`;
    }
  };

  it.each([
    ['x', 'KubernetesNodes/x'],
    ['KUBERNETES/nodes-y', 'Kubernetes/nodes-y'],
    ['proxies.apps.cozystack.io/edge', 'Proxy/edge'],
    ['proxy-edge', 'Proxy/edge'],
    ['tenant-b/postgreses/db', 'Postgres/db'],
    ['tenants/root', 'Tenant/root'],
  ])('%s is %s', (name, label) => {
    expect(treeOf(objects, name)[0]).toBe(`ok ${label}`);
  });

  it('is settled by -n', () => {
    expect(page(objects, 'db', { namespace: 'tenant-b' }).sections[0].title).toContain('tenant-b');
  });

  it.each([
    ['postgres/db', /2 applications.*tenant-a\/Postgres\/db and tenant-b\/Postgres\/db/],
    ['kubernetes/nodes-x', /no application.*Kubernetes\/nodes-y/],
    ['redis/edge', /no application/],
    ['egde', /Did you mean edge/],
    ['postgres/', /no application/],
  ])('%s is refused', (name, pattern) => {
    expect(refusal(name)).toMatch(pattern);
  });
});

describe('the table of applications', () => {
  it('has the troubled first, with the check of the root cause', () => {
    const healthy = applicationRelease('tenant-a/bucket-files', 'Bucket', 'files');
    const objects = [
      healthy,
      ...base,
      podOf('p', UNREADY),
      podOf('q'),
      object(Node, 'node-1', BROKEN),
      release('tenant-a/own'),
    ];
    expect(page(objects, undefined).sections[0].rows).toEqual([
      ['tenant-a', 'VPN/office', 'critical', '1/2', 'bad-node'],
      ['tenant-a', 'Bucket/files', 'ok', '-', ''],
    ]);
  });
});

describe('cozy doctor app', () => {
  it('keeps a tree within 80 columns, and exits 2 for an unknown name', async () => {
    const from = [
      '--from',
      dumpFile([...base, ...Array.from({ length: 30 }, (_, n) => podOf(`p${n}`))]),
      '--assume-complete',
    ];
    const [tree, unknown] = await Promise.all([
      cozy(['doctor', 'app', 'vpn/office', ...from]),
      cozy(['doctor', 'app', 'ofice', ...from]),
    ]);
    expect(tree.stdout).toContain('27 more Pods');
    expect(tree.stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
    expect(unknown).toMatchObject({ status: 2, stderr: expect.stringContaining('office') });
  });
});
