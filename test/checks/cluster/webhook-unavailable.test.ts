import { describe, expect, it } from 'vitest';
import { webhookFailsOpen } from '../../../src/checks/cluster/webhook-fails-open.js';
import { webhookUnavailable } from '../../../src/checks/cluster/webhook-unavailable.js';
import { Certificate } from '../../../src/resources/kinds/certificates.js';
import { MutatingWebhookConfiguration, ValidatingWebhookConfiguration } from '../../../src/resources/kinds/cluster.js';
import { EndpointSlice } from '../../../src/resources/kinds/network.js';
import { PostgresCluster } from '../../../src/resources/kinds/postgres.js';
import { Job } from '../../../src/resources/kinds/workloads.js';
import { crashing, deleting, deployed, refused, served, unready } from '../../support/builders/cluster.js';
import { ago, annotations, condition, conditions, created, object, patched } from '../../support/builders/object.js';
import { failing, release } from '../../support/builders/releases.js';
import { cozystack, warningEvent } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf, reportOf, said, snapshotOf } from '../../support/diagnose.js';

const BACKEND = 'cozy-kubeovn/hook';
const service = { namespace: 'cozy-kubeovn', name: 'hook' };
const configuration = (webhook = {}, ...patches) =>
  object(
    MutatingWebhookConfiguration,
    'kube-ovn-webhook',
    annotations({ 'cert-manager.io/inject-ca-from': 'cozy-kubeovn/cert' }),
    {
      webhooks: [
        {
          name: 'hook.example.org',
          failurePolicy: 'Fail',
          clientConfig: { service, caBundle: 'Y2VydA==' },
          rules: [{ resources: ['pods'] }],
          ...webhook,
        },
      ],
    },
    ...patches,
  );
const call = (tail) =>
  `Internal error occurred: failed calling webhook "hook.example.org": failed to call webhook: Post "https://hook.cozy-kubeovn.svc:443/?timeout=10s": ${tail}`;
const EXPIRED = call('tls: failed to verify certificate: x509: certificate has expired or is not yet valid');
const healthy = served(BACKEND, [{}]);
const down = served(BACKEND, [crashing('9m')]);
const renewed = object(Certificate, 'cozy-kubeovn/cert', { status: { notBefore: ago('2d') } });

describe('webhook-unavailable', () => {
  const recovered = deployed('tenant-a/web', [{}]);
  it.each([
    ['failurePolicy Ignore', [configuration({ failurePolicy: 'Ignore' }), ...down]],
    ['one of two replicas down', [configuration(), ...served(BACKEND, [{}, crashing('1h')])]],
    [
      'a release that tries again after the repair',
      [
        configuration(),
        ...served(BACKEND, [conditions(condition('Ready', 'True', '5m'))]),
        release(
          'tenant-a/db',
          conditions(
            condition('Reconciling', 'True', '3m', 'Progressing'),
            condition('Ready', 'Unknown', '3m', 'Progressing'),
            condition('Released', 'False', '9m', 'UpgradeFailed', EXPIRED),
          ),
        ),
      ],
    ],
    ['a fresh install', [configuration({}, created('5m')), ...down]],
    ['a URL', [configuration({ clientConfig: { url: 'https://example.org' } })]],
    [
      'a denial',
      [
        configuration(),
        ...healthy,
        ...refused('tenant-a/web', 'admission webhook "hook.example.org" denied the request'),
      ],
    ],
    [
      'an event of an object that has recovered',
      [configuration(), ...healthy, ...recovered, warningEvent(recovered[1], 'FailedCreate', EXPIRED)],
    ],
    [
      'an old failure of a release',
      [
        configuration(),
        ...healthy,
        release('tenant-a/db', conditions(condition('Ready', 'False', '3h', 'UpgradeFailed', EXPIRED))),
      ],
    ],
    [
      'calls from before a restart',
      [
        configuration(),
        ...served(BACKEND, [conditions(condition('Ready', 'True', '2m'))]),
        ...refused('tenant-a/web', EXPIRED),
      ],
    ],
    [
      "a tenant cluster's webhook of the same name",
      [
        configuration(),
        ...healthy,
        release('tenant-a/addon', failing(EXPIRED), { spec: { kubeConfig: { secretRef: { name: 'k' } } } }),
      ],
    ],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(webhookUnavailable, objects)).toEqual([]);
  });

  it.each([
    ['a backend down for a minute', [configuration(), ...served(BACKEND, [unready('1m')])]],
    [
      'a backend whose only pod has just been told to stop',
      [
        configuration(),
        ...served(BACKEND, [deleting('5s')]).map((one) =>
          one.endpoints ? patched(one, { endpoints: [{ conditions: { ready: false } }] }) : one,
        ),
      ],
    ],
  ])('shows %s as early', (_, objects) => {
    expect(findingOf(webhookUnavailable, objects)).toMatchObject({ early: true, severity: 'info' });
  });

  it.each([
    [0, []],
    [1, [condition('Failed', 'True')]],
  ])('gives %i findings on the etcd operator at zero, as the migration runs or has ended', (length, ended) => {
    const operator = { namespace: 'cozy-etcd-operator', name: 'etcd-operator-controller-manager' };
    const objects = [
      configuration({ clientConfig: { service: operator } }),
      ...served(`${operator.namespace}/${operator.name}`, []),
      object(Job, 'cozy-system/cozystack-migration-hook', conditions(...ended)),
    ];
    expect(findingsOf(webhookUnavailable, objects)).toHaveLength(length);
  });

  it('does not send anyone to cainjector for a caBundle that it does not write', () => {
    const objects = [
      configuration({}, { metadata: { annotations: undefined } }),
      ...healthy,
      ...refused('tenant-a/web', call('x509: certificate signed by unknown authority')),
      ...deployed('cozy-cert-manager/cert-manager-cainjector', [crashing('1h')]),
    ];
    const finding = reportOf(objects).findings.find(({ check }) => check === 'webhook-unavailable');
    expect(finding.causedBy).toEqual([]);
    expect(JSON.stringify(finding.remediation)).not.toContain('cainjector');
  });

  it.each([
    ['expired certificate', 'rollout restart deployment/hook', EXPIRED],
    ['does not trust', 'cert-manager-cainjector', call('x509: certificate signed by unknown authority')],
    ['cannot be reached', '/failurePolicy","value":"Ignore"', call('context deadline exceeded')],
    ['answers with errors', 'logs hook-abc-0', call('EOF')],
  ])('says "%s" from a standing refusal whose events have expired', (words, command, message) => {
    const finding = findingOf(webhookUnavailable, [
      configuration(),
      ...healthy,
      ...refused('tenant-a/web', message, '3h'),
    ]);
    expect(finding).toMatchObject({ severity: 'critical', summary: expect.stringContaining(words) });
    expect(commandsOf(finding).join()).toContain(command);
    expect(commandsOf(finding).join()).not.toContain('delete');
  });

  it('lets a newer event overrule the first error of a ReplicaSet', () => {
    const web = refused('tenant-a/web', EXPIRED, '3h');
    expect(
      findingsOf(webhookUnavailable, [
        configuration(),
        ...healthy,
        ...web,
        warningEvent(web[1], 'FailedCreate', 'no account'),
      ]),
    ).toEqual([]);
  });

  it.each([
    ['does not exist', [configuration()]],
    ['scaled to zero', [configuration(), ...served(BACKEND, [])]],
    ['caBundle is empty', [configuration({ clientConfig: { service } }), ...healthy]],
  ])('needs no refusal to see that something "%s"', (words, objects) => {
    expect(said(findingOf(webhookUnavailable, objects))).toContain(words);
  });

  it('is not checked without endpoints', () => {
    const report = reportOf([configuration(), ...down], { checks: [webhookUnavailable], unreadable: [EndpointSlice] });
    expect(report).toMatchObject({ findings: [], notChecked: [{ check: 'webhook-unavailable' }] });
  });

  it.each([
    ['1.5.3', 1],
    ['1.5.4', 0],
    ['1.6.1', 1],
    ['1.6.2', 0],
  ])('on %s gives %i warnings of a certificate that was not reloaded', (version, warnings) => {
    const findings = findingsOf(webhookUnavailable, [cozystack(version), configuration(), ...healthy, renewed]);
    expect(findings.map(({ severity }) => severity)).toEqual(Array(warnings).fill('warning'));
  });

  it.each([undefined, 'tenant-a'])('stands between its pods and all that it refuses, in namespace %s', (namespace) => {
    const message = call('no endpoints available for service "hook"');
    const postgres = object(PostgresCluster, 'tenant-a/pg', {
      spec: { instances: 1 },
      status: { phase: 'Unable to create required cluster objects', phaseReason: message },
    });
    const report = reportOf(
      [
        configuration(),
        ...down,
        ...refused('tenant-a/web', message),
        release('tenant-a/db', failing(message, 3)),
        postgres,
      ],
      { namespace },
    );
    expect(report.incidents.map(({ roots }) => roots)).toEqual([['pods-failing:Deployment.apps/cozy-kubeovn/hook']]);
    expect(report.findings).toHaveLength(5);
  });

  it('is the root when it refuses its own pods', () => {
    const objects = [configuration(), ...served(BACKEND, []), ...refused(BACKEND, call('no endpoints available'))];
    const [incident, ...others] = reportOf(objects).incidents;
    expect(others).toEqual([]);
    expect(commandsOf(incident)).toEqual([
      expect.stringContaining('Ignore'),
      expect.stringContaining('describe'),
      expect.stringContaining('"Fail"'),
    ]);
  });

  it("keeps no caBundle, and no other tenant's webhook under -n", () => {
    const foreign = object(ValidatingWebhookConfiguration, 'b', {
      webhooks: [{ clientConfig: { service: { namespace: 'tenant-b' } } }],
    });
    const kept = JSON.stringify(snapshotOf([configuration(), foreign], { namespace: 'tenant-a' }).objects);
    expect(kept).toContain('hook.example.org');
    expect(kept).not.toMatch(/Y2VydA|tenant-b/);
  });

  it('finds the Certificate by its name when no annotation points to it', () => {
    const unannotated = configuration({}, { metadata: { annotations: undefined } });
    const certificate = patched(renewed, { metadata: { name: `${BACKEND.split('/')[1]}-cert` } });
    const finding = findingOf(webhookUnavailable, [cozystack('1.6.1'), unannotated, ...healthy, certificate]);
    expect(finding.summary).toContain('from before its renewal');
  });

  it.each([
    ['cannot be reached', []],
    ['has no backend', [EndpointSlice]],
  ])('says "%s" of a refused connection, by what is known of its endpoints', (words, unreadable) => {
    const web = refused('tenant-a/web', call('dial tcp 10.96.0.9:443: connect: connection refused'));
    expect(findingOf(webhookUnavailable, [configuration(), ...healthy, ...web], { unreadable }).summary).toContain(
      words,
    );
  });
});

describe('webhook-fails-open', () => {
  const open = (name, ...patches) => configuration({ name, failurePolicy: 'Ignore' }, ...patches);

  it.each([
    ['a webhook that ships with Ignore', open('hook.example.org')],
    ['one that fails closed', configuration({ name: 'lineage.cozystack.io' })],
  ])('is quiet about %s', (_, one) => {
    expect(findingsOf(webhookFailsOpen, [one, ...healthy])).toEqual([]);
  });

  it("closes one of Cozystack's by its name and place", () => {
    expect(commandsOf(findingOf(webhookFailsOpen, [open('lineage.cozystack.io'), ...healthy]))).toEqual([
      expect.stringContaining(
        '[{"op":"test","path":"/webhooks/0/name","value":"lineage.cozystack.io"},{"op":"add","path":"/webhooks/0/failurePolicy","value":"Fail"}]',
      ),
    ]);
  });

  it('knows the mark of the stopgap, and removes it', () => {
    const marked = open('hook.example.org', annotations({ 'cozystack.io/doctor-failed-open': 'hook.example.org' }));
    expect(commandsOf(findingOf(webhookFailsOpen, [marked, ...healthy])).join()).toContain(
      '{"op":"remove","path":"/metadata/annotations/cozystack.io~1doctor-failed-open"}',
    );
  });

  it('closes it only after its backend is repaired', () => {
    const [incident, ...others] = reportOf([open('lineage.cozystack.io'), ...down]).incidents;
    expect(others).toEqual([]);
    expect(incident.remediation.at(-1)).toMatchObject({ onlyIf: 'webhook lineage.cozystack.io answers again' });
  });
});
