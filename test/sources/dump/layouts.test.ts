import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { Event, Namespace } from '../../../src/resources/kinds/core.js';
import { Node } from '../../../src/resources/kinds/node.js';
import { ApplicationDefinition } from '../../../src/resources/kinds/cozystack.js';
import {
  ExternalArtifact,
  GitRepository,
  HelmRepository,
  OCIRepository,
} from '../../../src/resources/kinds/flux-sources.js';
import { HelmRelease } from '../../../src/resources/kinds/helm-release.js';
import { VirtualMachine } from '../../../src/resources/kinds/kubevirt.js';
import { Deployment, Pod } from '../../../src/resources/kinds/workloads.js';
import { installedVersion } from '../../../src/snapshot/installation.js';
import { NOW, object } from '../../support/builders/object.js';
import { release, timingOutOn } from '../../support/builders/releases.js';
import { deployment, pod } from '../../support/builders/workloads.js';
import { cozy, scratchFile } from '../../support/cli.js';
import {
  crustTarOf,
  folderOf,
  inFolder,
  jsonOf,
  listOf,
  namesIn,
  readContent,
  readPaths,
  tgzOf,
  untyped,
  yamlOf,
  zipOf,
} from '../../support/dumps.js';
import type { Files } from '../../support/dumps.js';

const PACKINGS: [string, (files: Files) => Promise<string> | string][] = [
  ['a tar.gz', async (files) => scratchFile('dump', await tgzOf(inFolder('./any-name', files)))],
  ["crust-gather's tar.gz", (files) => scratchFile('dump', gzipSync(crustTarOf(inFolder('any-name', files))))],
  ['a zip', (files) => scratchFile('dump', zipOf(files))],
  ['a folder', folderOf],
];

const looping = release(
  'tenant-a/vm-instance-web',
  timingOutOn([object(VirtualMachine, 'tenant-a/vm-instance-web')], 9),
);
const definition = (name: string) => ({ metadata: { name } });

const CRUST_GATHER = {
  'collected.timestamp': '"2026-08-21 10:00:00.123 UTC"',
  'apis.json': JSON.stringify({
    items: [
      { ...definition('apps'), versions: [{ resources: [{ resource: 'deployments' }] }] },
      { ...definition('cozystack.io'), versions: [{ freshness: 'Stale' }] },
    ],
  }),
  'cluster/v1/node/node-1.yaml': yamlOf(object(Node, 'node-1')),
  'namespaces/tenant-a/v1/pod/web.yaml': yamlOf(untyped(pod('tenant-a/web'))),
  'namespaces/tenant-a/v1/pod/web/main/current.log': yamlOf(pod('tenant-a/logged')),
  'namespaces/tenant-a/helm.toolkit.fluxcd.io-v2/helmrelease/web.yaml': yamlOf(looping),
};

const COZYREPORT = {
  'summary.txt': '# Summary\nGenerated: 2026-08-28T16:00:00+02:00\n',
  'cozystack/image.txt': 'example.org/cozystack-operator:v1.5.2@sha256:abc',
  'kubernetes/version.txt': 'Client Version: v1.34.3\nServer Version: v1.33.1\n',
  'kubernetes/helmreleases.txt': 'NAMESPACE   NAME\n',
  'kubernetes/helmreleases/tenant-a/vm-instance-web/hr.yaml': `Warning: deprecated\n${yamlOf(looping)}`,
  'kubernetes/helmreleases/tenant-a/vm-instance-web/helm-release.json': jsonOf(pod('tenant-a/rendered')),
  'kubernetes/pods/tenant-a/gone/pod.yaml': 'Error from server (NotFound): pods "gone" not found\n',
  'kubernetes/pods/tenant-a/cut/pod.yaml': `${yamlOf(pod('tenant-a/cut'))}# [cozyreport] TRUNCATED: this file ends here\n`,
  'kubernetes/events-warnings.txt':
    '2026-08-28T13:00:00Z\ttenant-a/Pod/web\tFailed\tfirst\nsecond\n<nil>\t/Node/node-1\tRebooted\tup\n',
  'flux/externalartifacts.yaml': yamlOf(listOf([])),
  'flux/ocirepositories.yaml': `${yamlOf(listOf([]))}Error from server (Forbidden): no\n`,
  'flux/gitrepositories.yaml': `${yamlOf(listOf([]))}# [cozyreport] TRUNCATED: kubectl exited 1\n`,
  'flux/helmrepositories.yaml': 'error: the server doesn\'t have a resource type "helmrepositories"\n',
  ...inFolder('snapshots/a-test/host', CRUST_GATHER),
};

const TROUBLESHOOT = inFolder('cluster-resources', {
  'nodes.json': jsonOf([untyped(object(Node, 'node-1'))]),
  'pods/tenant-a.json': jsonOf({ kind: 'PodList', apiVersion: 'v1', items: [untyped(pod('tenant-a/web'))] }),
  'pods/tenant-b.json': jsonOf({ kind: 'PodList', apiVersion: 'v1', items: null }),
  'deployments/tenant-a.json': jsonOf([untyped(deployment('tenant-a/web'))]),
  'deployments-errors.json': jsonOf({ 'tenant-b': 'forbidden' }),
  'custom-resource-definitions.json': jsonOf(
    [HelmRelease, ExternalArtifact].map(({ resource }) => definition(resource)),
  ),
  'custom-resources/custom-resources-errors.json': jsonOf({ [ExternalArtifact.resource]: 'forbidden' }),
  [`custom-resources/${HelmRelease.resource}/tenant-a.json`]: jsonOf([looping]),
  [`custom-resources/${HelmRelease.resource}/tenant-a.yaml`]: yamlOf([release('tenant-a/twin')]),
});

describe.each(PACKINGS)('in %s', (_, packed) => {
  it('reads a cozyreport, and proves nothing from what it leaves out', async () => {
    const snapshot = await readPaths([await packed(COZYREPORT)], { assumeComplete: true });
    expect(namesIn(snapshot).filter((name) => !name.startsWith('Event'))).toEqual([
      'HelmRelease tenant-a/vm-instance-web',
    ]);
    expect(snapshot.all(Event).map(({ message }) => message)).toEqual(['up', 'first\nsecond']);
    expect(snapshot.origin).toMatchObject({ time: NOW, clock: 'capture', kubernetesVersion: 'v1.33.1' });
    expect(installedVersion(snapshot)?.text).toBe('1.5.2');
    const kinds = [
      HelmRelease,
      VirtualMachine,
      Deployment,
      ExternalArtifact,
      OCIRepository,
      GitRepository,
      HelmRepository,
    ];
    expect(kinds.map((kind) => snapshot.coverage(kind, { namespace: 'tenant-a' }).state)).toEqual([
      'partial',
      'partial',
      'unreadable',
      'complete',
      'unreadable',
      'unreadable',
      'absent',
    ]);
    expect(snapshot.origin.notes?.join('\n')).toMatch(/cut\/pod.yaml[^]*snapshots\/a-test\/host/);
  });

  it('reads a crust-gather snapshot', async () => {
    const snapshot = await readPaths([await packed(CRUST_GATHER)]);
    expect(namesIn(snapshot)).toEqual(['HelmRelease tenant-a/vm-instance-web', 'Node node-1', 'Pod tenant-a/web']);
    expect(snapshot.origin).toMatchObject({ time: Date.parse('2026-08-21T10:00:00Z'), clock: 'capture' });
    const kinds = [Pod, HelmRelease, VirtualMachine, Deployment, ApplicationDefinition];
    expect(kinds.map((kind) => snapshot.coverage(kind, { namespace: 'tenant-a' }).state)).toEqual([
      'complete',
      'complete',
      'absent',
      'unreadable',
      'unreadable',
    ]);
  });

  it('reads a troubleshoot.sh bundle', async () => {
    const snapshot = await readPaths([await packed(TROUBLESHOOT)]);
    expect(namesIn(snapshot)).toEqual([
      'Deployment tenant-a/web',
      'HelmRelease tenant-a/vm-instance-web',
      'Node node-1',
      'Pod tenant-a/web',
    ]);
    const kinds = [Pod, Deployment, HelmRelease, ExternalArtifact, VirtualMachine];
    expect(kinds.map((kind) => snapshot.coverage(kind, { namespace: 'tenant-b' }).state)).toEqual([
      'complete',
      'partial',
      'complete',
      'unreadable',
      'absent',
    ]);
  });
});

it('refuses to mix snapshots that may be of different clusters', async () => {
  const both = await tgzOf({ ...inFolder('host', CRUST_GATHER), ...inFolder('tenant', CRUST_GATHER) });
  await expect(readContent(both)).rejects.toThrow('holds several dumps: host/ and tenant/');
});

it("says so when files beside a collector's folder are not read", async () => {
  const snapshot = await readPaths([folderOf({ ...inFolder('host', CRUST_GATHER), 'more.yaml': yamlOf(looping) })]);
  expect(snapshot.coverage(HelmRelease).reason).toContain('only host/ was read');
});

describe('the namespaces of a troubleshoot.sh bundle', () => {
  const namespaces = (...names) => names.map((name) => object(Namespace, name));
  const read = (list, more = {}) =>
    readPaths([folderOf({ ...TROUBLESHOOT, ...inFolder('cluster-resources', { 'namespaces.json': list, ...more }) })], {
      assumeComplete: true,
    });

  it.each([
    ['a list', jsonOf(listOf(namespaces('tenant-a', 'tenant-b'))), {}],
    [
      "an old release's array",
      jsonOf(namespaces('kube-public', 'tenant-a', 'tenant-b')),
      { 'pods/kube-public.json': '[]' },
    ],
  ])('are all there in %s', async (_, list, more) => {
    const snapshot = await read(list, more);
    expect([HelmRelease, Pod, Namespace].map((kind) => snapshot.knowsAll(kind))).toEqual([true, true, true]);
  });

  it.each([
    ['rights', jsonOf(listOf(namespaces('tenant-a', 'tenant-b', 'x', 'y'))), 'the dump did not collect x and y'],
    ['a spec', jsonOf(namespaces('tenant-a', 'tenant-b')), 'the dump collected only tenant-a and tenant-b'],
    ['a refused list', '', 'the dump collected only tenant-a and tenant-b'],
  ])('are a gap where %s left some out', async (_, list, reason) => {
    const snapshot = await read(list);
    expect(snapshot.coverage(HelmRelease)).toMatchObject({ state: 'partial', reason });
    expect(snapshot.knowsAll(HelmRelease, { namespace: 'tenant-b' })).toBe(true);
    expect(snapshot.knowsAll(Node)).toBe(true);
  });

  it('name the one in which a kind could not be listed', async () => {
    const snapshot = await read(jsonOf(listOf(namespaces('tenant-a', 'tenant-b'))));
    expect(snapshot.coverage(Deployment).reason).toBe('the dump holds no deployments.apps of tenant-b');
  });
});

it('shows the loop in a cozyreport, and how to collect the rest', async () => {
  const { status, stdout } = await cozy(['doctor', '--from', '-'], { input: await tgzOf(COZYREPORT) });
  expect(status).toBe(1);
  expect(stdout).toMatch(/vm-instance-web[^]*NOT CHECKED[^]*\n {2}cozy doctor bundle\n/);
});
