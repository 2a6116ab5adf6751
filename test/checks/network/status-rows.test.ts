import { describe, expect, it } from 'vitest';
import { Certificate, Issuer } from '../../../src/resources/kinds/certificates.js';
import { CILIUM_POLICY_KINDS } from '../../../src/resources/kinds/cilium.js';
import { Gateway, GatewayClass } from '../../../src/resources/kinds/gateway-api.js';
import { Subnet, Vpc } from '../../../src/resources/kinds/kube-ovn.js';
import { ConfigurationState } from '../../../src/resources/kinds/metallb.js';
import { Service } from '../../../src/resources/kinds/network.js';
import { routeTo } from '../../support/builders/network.js';
import { condition, conditions, created, object } from '../../support/builders/object.js';
import { causesOf, reportOf } from '../../support/diagnose.js';

const no = (type, reason, since = '1h') => condition(type, 'False', since, reason);
const listener = (...list) => ({ status: { listeners: [{ name: 'https', conditions: list }] } });
const gateway = (...patches) => object(Gateway, 'tenant-a/edge', ...patches);
const web = object(Service, 'tenant-a/web');
const route = (one, ...patches) =>
  routeTo(
    'tenant-a/in',
    { name: 'web' },
    { status: { parents: [{ parentRef: { name: 'edge' }, conditions: [one] }] } },
    ...patches,
  );
const UNSEEN = { type: 'Accepted', status: 'Unknown', reason: 'Pending', lastTransitionTime: '1970-01-01T00:00:00Z' };
const metallb = (name, result) =>
  object(ConfigurationState, `cozy-metallb/${name}`, { status: { result, errorSummary: 'overlap' } });
const policy = (status) => object(CILIUM_POLICY_KINDS[0], 'tenant-a/allow', conditions(condition('Valid', status)));

describe("the network's rows of operator health", () => {
  it.each([
    [
      'a Gateway that serves',
      gateway(conditions(condition('Programmed', 'True')), listener(no('Conflicted', 'NoConflicts'))),
    ],
    ['a new Gateway with the default status', gateway(conditions(UNSEEN), created('1m'))],
    [
      "a route's earlier spec",
      route({ ...no('Accepted', 'NoMatchingParent'), observedGeneration: 1 }, { metadata: { generation: 2 } }),
    ],
    ['an issuer that is ready', object(Issuer, 'tenant-a/ca', conditions(condition('Ready', 'True')))],
    [
      'an old error of a subnet',
      object(Subnet, 'net', conditions(condition('Error', 'True'), condition('Ready', 'True'))),
    ],
    ['a VPC with a router', object(Vpc, 'vpc', { status: { standby: true } })],
    ['a new VPC', object(Vpc, 'vpc', created('1m'))],
    ['a valid configuration', metallb('controller', 'Valid')],
    ['a valid policy', policy('True')],
  ])('are quiet about %s', (_, subject) => {
    expect(reportOf([web, subject]).findings).toEqual([]);
  });

  it.each([
    [
      'gateway-unhealthy',
      'is not accepted at listener https',
      gateway(listener(no('Programmed', 'Invalid'), no('Accepted', 'PortUnavailable'))),
    ],
    [
      'gateway-unhealthy',
      'still waits for its controller after 30d',
      object(GatewayClass, 'cilium', conditions(UNSEEN)),
    ],
    ['route-unhealthy', 'is not accepted at Gateway edge', route(no('Accepted', 'NotAllowedByListeners'))],
    ['issuer-unhealthy', 'cannot issue', object(Issuer, 'tenant-a/ca', conditions(no('Ready', 'ErrGetKeyPair')))],
    [
      'subnet-unhealthy',
      'is invalid',
      object(Subnet, 'net', conditions(no('Validated', 'ValidateLogicalSwitchFailed'))),
    ],
    ['subnet-unhealthy', 'has no router', object(Vpc, 'vpc')],
    ['metallb-unhealthy', 'overlap', metallb('controller', 'Invalid')],
    ['network-policy-unhealthy', 'is not applied', policy('False')],
  ])('%s says "%s"', (check, words, subject) => {
    expect(reportOf([web, subject]).findings).toMatchObject([
      { check, severity: 'warning', summary: expect.stringContaining(words) },
    ]);
  });

  it('lead a listener to its certificate, and a route to its missing Service', () => {
    const report = reportOf([
      gateway(listener(no('ResolvedRefs', 'InvalidCertificateRef')), {
        spec: { listeners: [{ tls: { certificateRefs: [{ name: 'tls' }] } }] },
      }),
      object(Certificate, 'tenant-a/edge', { spec: { secretName: 'tls' } }, conditions(no('Ready', 'DoesNotExist'))),
      route(no('ResolvedRefs', 'BackendNotFound')),
    ]);
    expect(causesOf(report, 'gateway-unhealthy')).toEqual(['certificate-not-ready']);
    expect(causesOf(report, 'route-unhealthy')).toEqual(['service-missing']);
  });

  it("make one incident of MetalLB's controller and speakers", () => {
    expect(reportOf([metallb('controller', 'Invalid'), metallb('speaker-a', 'Invalid')]).incidents).toHaveLength(1);
  });
});
