import { describe, expect, it } from 'vitest';
import { podsFailing } from '../../../src/checks/pods/pods-failing.js';
import { HelmRelease } from '../../../src/resources/kinds/helm-release.js';
import { StatefulSet } from '../../../src/resources/kinds/workloads.js';
import { crashing, creating, deployed, readyNode, refused, unready, waiting } from '../../support/builders/cluster.js';
import {
  applicationLabels,
  condition,
  conditions,
  created,
  labels,
  object,
  ownedBy,
  patched,
  renderedBy,
} from '../../support/builders/object.js';
import { deployment, pod, warningEvent } from '../../support/builders/workloads.js';
import { causesOf, commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const WEB = 'tenant-a/web';
const image = (name) => ({ spec: { containers: [{ name: 'main', image: name }] } });
const advice = ({ remediation }) => remediation.map(({ description }) => description).join('\n');

describe('an image that cannot be pulled', () => {
  const IMAGE = 'registry.example/not-found/denied:v1';
  const pulling = (ending, path = WEB) => {
    const objects = deployed(path, [patched(waiting('9m', 'ImagePullBackOff', 'Back-off'), image(IMAGE))]);
    return [...objects, warningEvent(objects[2], 'Failed', `Failed to pull image "${IMAGE}": ${ending}`)];
  };

  it.each([
    [`${IMAGE}: not found`, /does not exist in registry registry.example/, /Correct the image/],
    ['failed to authorize: 403 Forbidden', /denies access.*names no pull secret/s, /valid pull secret/],
    ['dial tcp: lookup registry.example on 192.0.2.1:53: no such host', /cannot resolve/, /resolve on node node-1/],
    ['tls: failed to verify certificate: x509: certificate has expired', /trusted TLS/, /Renew the certificate/],
    ['429 Too Many Requests', /too many pulls/, /mirror/],
    ['dial tcp 192.0.2.1:443: i/o timeout', /cannot reach/, /firewall/],
    ['no match for platform in manifest: not found', /architecture/, /built for node/],
    ['write /var/lib/containerd: no space left on device', /disk is full/, /Free disk space/],
    ['something new', /ImagePullBackOff\)\.\n.*something new/s, /Read why/],
  ])('keeps the cause of "%s"', (ending, words, cure) => {
    const finding = findingOf(podsFailing, pulling(ending));
    expect(said(finding)).toMatch(words);
    expect(advice(finding)).toMatch(cure);
  });

  it.each([
    ['dial tcp 192.0.2.1:443: i/o timeout', 1],
    ['something new', 3],
  ])('makes of "%s" in three workloads %i incidents', (ending, incidents) => {
    const objects = [WEB, 'tenant-b/api', 'tenant-c/db'].flatMap((path) => pulling(ending, path));
    expect(reportOf(objects, { checks: [podsFailing] }).incidents).toHaveLength(incidents);
  });
});

describe('a reference that leads nowhere', () => {
  const release = object(HelmRelease, WEB);
  const rendered = ([owner, ...rest]) => [release, patched(owner, renderedBy(release)), ...rest];
  const unconfigured = (message) => deployed(WEB, [waiting('9m', 'CreateContainerConfigError', message)]);

  it.each([
    ['ServiceAccount web does not exist', refused(WEB, 'serviceaccount "web" not found'), true],
    ['ConfigMap app has no key url', unconfigured("couldn't find key url in ConfigMap tenant-a/app"), true],
    ['Secret db does not exist', unconfigured('secret "db" not found'), false],
  ])('says that its %s', (words, objects, rendersAgain) => {
    const finding = findingOf(podsFailing, rendered(objects));
    expect(finding.summary).toContain(words);
    expect(finding.remediation.some(({ command, onlyIf }) => onlyIf && command?.includes('forceAt'))).toBe(
      rendersAgain,
    );
  });
});

describe('a container that runs out of memory', () => {
  function killedIn(kind, podName, container, values = {}) {
    const release = object(HelmRelease, 'tenant-a/app-db', applicationLabels(kind, 'db'), { spec: { values } });
    const { status } = crashing('1h', { reason: 'OOMKilled', exitCode: 137 });
    status.containerStatuses[0].name = container;
    const spec = { containers: [{ name: container, resources: { limits: { memory: '512Mi' } } }] };
    return findingOf(podsFailing, [release, pod(`tenant-a/${podName}`, renderedBy(release), { spec, status })]);
  }

  it("gets twice its limit through its application's values", () => {
    expect(killedIn('Postgres', 'db-1', 'postgres').remediation).toMatchObject([
      {
        risk: 'disruptive',
        command: `kubectl -n tenant-a patch postgreses.apps.cozystack.io db --type=merge -p '{"spec":{"resources":{"memory":"1Gi"}}}'`,
      },
      { effect: 'read' },
    ]);
  });

  it.each([
    ['a sidecar, which those values do not size', 'exporter', {}],
    ['values that already ask for more', 'postgres', { resources: { memory: '4Gi' } }],
  ])('writes nothing for %s', (_, container, values) => {
    expect(commandsOf(killedIn('Postgres', 'db-1', container, values)).join()).not.toContain('patch');
  });

  it("is sized by an autoscaler's bounds in VictoriaMetrics", () => {
    expect(advice(killedIn('Monitoring', 'vmselect-shortterm-0', 'vmselect'))).toContain(
      'vmselect.minAllowed.memory of the entry shortterm ',
    );
  });

  it('is no network fault when its sandbox is killed', () => {
    const objects = deployed(WEB, [creating('20m')]);
    const event = warningEvent(
      objects[2],
      'FailedCreatePodSandBox',
      'container init was OOM-killed (memory limit too low?)',
    );
    expect(reportOf([...objects, event]).findings).toMatchObject([
      { check: 'pods-failing', summary: expect.stringContaining('OOMKilled') },
    ]);
  });
});

describe("a StatefulSet's broken pod", () => {
  function commandsFor(setPatch, podPatch = waiting('9m', 'ErrImagePull')) {
    const status = { observedGeneration: 1, replicas: 1, updateRevision: 'new' };
    const set = object(StatefulSet, WEB, { spec: { replicas: 1 }, status }, setPatch);
    const broken = pod(`${WEB}-0`, ownedBy(set), labels({ 'controller-revision-hash': 'old' }), podPatch);
    return commandsOf(findingOf(podsFailing, [set, broken])).join('\n');
  }

  it('is deleted once the template has been corrected', () => {
    expect(commandsFor({})).toMatch(/delete pod web-0.*rollout status statefulset\/web/s);
  });

  it.each([
    ['has the latest template', { status: { updateRevision: 'old' } }],
    ['is replaced by the controller', { spec: { podManagementPolicy: 'Parallel' } }],
    ['is replaced by an operator', { spec: { updateStrategy: { type: 'OnDelete' } } }],
    ['lies below the partition', { spec: { updateStrategy: { rollingUpdate: { partition: 1 } } } }],
    ['awaits a template that the controller has not seen', { metadata: { generation: 2 } }],
    ['is sealed', {}, patched(unready('1h'), labels({ 'openbao-sealed': 'true' }))],
  ])('is kept when it %s', (_, setPatch, podPatch?) => {
    expect(commandsFor(setPatch, podPatch)).not.toContain('delete');
  });
});

describe('a rollout past its deadline', () => {
  const stalled = (...patches) =>
    deployment(
      WEB,
      {},
      conditions(condition('Progressing', 'False', '3m', 'ProgressDeadlineExceeded')),
      { status: { replicas: 2 } },
      ...patches,
    );

  it('is a warning while the old pods serve', () => {
    expect(findingOf(podsFailing, [stalled()])).toMatchObject({
      severity: 'warning',
      summary: expect.stringContaining('passed its deadline 3m ago'),
    });
  });

  it.each([{ spec: { paused: true } }, { metadata: { generation: 2 } }, { status: { replicas: 1 } }])(
    'is quiet with %j',
    (patch) => {
      expect(findingsOf(podsFailing, [stalled(patch)])).toEqual([]);
    },
  );
});

describe('a Deployment whose template has changed', () => {
  const newer = (patch) => patched(patch, labels({ 'pod-template-hash': 'new' }));

  it.each([
    ['are starting', newer(creating('1m')), true],
    ['fail too', newer(waiting('1m', 'ErrImagePull')), undefined],
    ['are older, as in a rollback', newer(patched(unready('1m'), created('40d'))), undefined],
  ])('is settling only with new pods that have no fault: they %s', (_, patch, settling) => {
    const { incidents } = reportOf(deployed(WEB, [crashing('1h'), patch], 1), { checks: [podsFailing] });
    expect(incidents.map((incident) => incident.settling)).toEqual([settling]);
  });
});

describe('why a pod is down', () => {
  const strained = readyNode(
    'node-1',
    conditions(condition('Ready', 'True', '9d'), condition('MemoryPressure', 'True', '20m')),
  );

  it.each([
    ['unready for days', unready('2d'), []],
    ['evicted', patched(unready('15m'), { status: { phase: 'Failed', reason: 'Evicted' } }), ['node-not-ready']],
  ])('is pressure on its node only for an eviction: %s', (_, patch, causes) => {
    expect(causesOf(reportOf([strained, ...deployed(WEB, [patch])]), 'pods-failing')).toEqual(causes);
  });

  it('is the part of its component that it needs', () => {
    const objects = ['kube-ovn-controller', 'ovn-central'].flatMap((name) =>
      deployed(`cozy-kubeovn/${name}`, [crashing('1h')]),
    );
    expect(reportOf(objects, { checks: [podsFailing] }).incidents).toMatchObject([
      { roots: ['pods-failing:Deployment.apps/cozy-kubeovn/ovn-central'] },
    ]);
  });
});
