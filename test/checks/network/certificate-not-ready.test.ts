import { describe, expect, it } from 'vitest';
import { certificateNotReady } from '../../../src/checks/network/certificate-not-ready.js';
import {
  Certificate,
  CertificateRequest,
  Challenge,
  ClusterIssuer,
  Order,
} from '../../../src/resources/kinds/certificates.js';
import { Service } from '../../../src/resources/kinds/network.js';
import { DAY, formatTime } from '../../../src/support/time.js';
import { ago, annotations, condition, conditions, NOW, object, ownedBy } from '../../support/builders/object.js';
import { crashing, headsOf, unready } from '../../support/builders/services.js';
import { pod } from '../../support/builders/workloads.js';
import { causesOf, commandsOf, findingOf, findingsOf, reportOf, said, snapshotOf } from '../../support/diagnose.js';

const inDays = (days) => formatTime(NOW + days * DAY);
const certificate = (...patches) =>
  object(Certificate, 'tenant-a/web', { spec: { secretName: 'web-tls', dnsNames: ['web.example.org'] } }, ...patches);
const issued = (daysLeft, renewalTime) =>
  certificate(conditions(condition('Ready', 'True')), {
    status: { revision: 1, notAfter: inDays(daysLeft), renewalTime },
  });
const waiting = certificate(unready('1h'));
const request = (revision, message) =>
  object(
    CertificateRequest,
    `tenant-a/web-${revision}`,
    ownedBy(waiting),
    annotations({ 'cert-manager.io/certificate-revision': String(revision) }),
    conditions(condition('Ready', 'False', '1h', 'Pending', message)),
  );
const order = (status = {}) => object(Order, 'tenant-a/web-2-1', ownedBy(request(2, '')), { status });
const TOKEN = 'q6mmhbthw8mwtbgvj72lc25xx';
const challenged = (reason) => [
  waiting,
  request(2, 'Waiting on order'),
  order(),
  object(Challenge, 'tenant-a/web-2-1-1', ownedBy(order()), {
    spec: {
      dnsName: 'web.example.org',
      token: TOKEN,
      key: `${TOKEN}.thumbprint`,
      solver: { http01: { ingress: { ingressClassName: 'tenant-a' } } },
    },
    status: { state: 'pending', reason },
  }),
];
const ingress = (addresses) =>
  object(Service, 'tenant-a/a-ingress-controller', {
    spec: { type: 'LoadBalancer' },
    status: { loadBalancer: { ingress: addresses } },
  });

describe('certificate-not-ready', () => {
  it.each([
    ['a fresh issuance', certificate(unready('14m'))],
    ['a renewal that has just begun', issued(30, ago('59m'))],
    ['a near expiry before its renewal time', issued(2, inDays(1))],
  ])('is quiet about %s', (_, subject) => {
    expect(findingsOf(certificateNotReady, [subject])).toEqual([]);
  });

  it.each([
    ['warning', 'has not been issued for 1h', waiting],
    ['warning', 'was due for renewal 2h ago, and expires in 30d', issued(30, ago('2h'))],
    ['critical', 'was due for renewal 24d ago, and expires in 6d', issued(6, ago('24d'))],
    ['critical', 'expired 1d ago', issued(-1, undefined)],
  ])('is %s when it %s', (severity, what, subject) => {
    expect(findingOf(certificateNotReady, [subject])).toMatchObject({
      severity,
      summary: `Certificate tenant-a/web ${what}.`,
    });
  });

  it("quotes the challenge's reason, and keeps its token and key out of the snapshot", () => {
    const objects = [
      ...challenged(`GET http://web.example.org/.well-known/acme-challenge/${TOKEN}: no such host`),
      ingress([{ ip: '192.0.2.1' }]),
    ];
    const finding = findingOf(certificateNotReady, objects);
    expect(finding.evidence[0]).toMatch(/^Challenge for web.example.org is pending: .*no such host/);
    expect(finding.remediation.map(({ description }) => description).join()).toContain('DNS record of web.example.org');
    expect(JSON.stringify(snapshotOf(objects).objects)).not.toContain(TOKEN);
  });

  it('quotes the order, or else the newest request', () => {
    const limited = findingOf(certificateNotReady, [
      waiting,
      request(2, ''),
      order({ state: 'errored', reason: '429 rateLimited' }),
    ]);
    expect(limited.remediation[0].description).toContain('rate limit');
    const text = said(
      findingOf(certificateNotReady, [waiting, request(9, 'old news'), request(10, 'Referenced "Issuer" not found')]),
    );
    expect(text).toContain('not found');
    expect(text).not.toContain('old news');
  });

  const failed = (since, message = 'order errored') =>
    certificate(
      conditions(condition('Ready', 'False', since), condition('Issuing', 'False', since, 'Failed', message)),
      {
        status: { lastFailureTime: ago(since), failedIssuanceAttempts: 1 },
      },
    );

  it('shows a young issuance that has failed as early', () => {
    expect(findingOf(certificateNotReady, [failed('2m')])).toMatchObject({ early: true, since: ago('2m') });
  });

  it.each([
    ['a failed issuance', failed('2h'), ['cmctl -n tenant-a renew web']],
    ['a rate limit', failed('2h', '429 rateLimited'), []],
    ['an issuance that is under way', waiting, []],
  ])('renews by force only where that helps: %s', (_, subject, commands) => {
    expect(commandsOf(findingOf(certificateNotReady, [subject])).filter((one) => one.startsWith('cmctl'))).toEqual(
      commands,
    );
  });

  it('is a symptom of its issuer', () => {
    const issuer = object(
      ClusterIssuer,
      'acme',
      conditions(condition('Ready', 'False', '2h', 'ErrRegisterACMEAccount')),
    );
    const subject = certificate(unready('1h'), { spec: { issuerRef: { kind: 'ClusterIssuer', name: 'acme' } } });
    expect(causesOf(reportOf([subject, issuer]), 'certificate-not-ready')).toEqual(['issuer-unhealthy']);
  });

  it('says when nothing serves the ingress class', () => {
    expect(findingOf(certificateNotReady, challenged('self check failed')).evidence[0]).toContain(
      'Service tenant-a/a-ingress-controller does not exist',
    );
  });

  it('is a symptom of an ingress without an address', () => {
    expect(headsOf(reportOf([...challenged('self check failed'), ingress([])]))).toEqual(['loadbalancer-pending']);
  });

  it('quotes the challenge when the request and the order were not read', () => {
    const options = { unreadable: [CertificateRequest, Order] };
    expect(said(findingOf(certificateNotReady, challenged('wrong status code 404'), options))).toContain('code 404');
  });

  it.each([
    ['cert-manager', ['pods-failing']],
    ['cert-manager-cainjector', []],
  ])('blames a crash of %s only if that issues certificates', (name, causes) => {
    const report = reportOf([waiting, pod(`cozy-cert-manager/${name}-x`, crashing('2h'))]);
    expect(causesOf(report, 'certificate-not-ready')).toEqual(causes);
  });
});
