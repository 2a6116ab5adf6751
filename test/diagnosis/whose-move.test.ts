import { describe, expect, it } from 'vitest';
import { Certificate, CertificateRequest } from '../../src/resources/kinds/certificates.js';
import { CILIUM_POLICY_KINDS } from '../../src/resources/kinds/cilium.js';
import { Namespace, ResourceQuota } from '../../src/resources/kinds/core.js';
import { TENANT_DOMAIN } from '../../src/resources/labels.js';
import { asTenant } from '../support/as-tenant.js';
import { refused } from '../support/builders/cluster.js';
import { annotations, condition, conditions, labels, object, ownedBy, patched } from '../support/builders/object.js';
import { applicationRelease, failing } from '../support/builders/releases.js';
import { loopingVm, vmInstance } from '../support/builders/vms.js';
import { warningEvent } from '../support/builders/workloads.js';
import { reportOf } from '../support/diagnose.js';

const badValue = (namespace) => [
  applicationRelease(
    `${namespace}/redis-a`,
    'Redis',
    'a',
    failing("values don't meet the specifications of the schema(s): replicas: Invalid type"),
  ),
];

const OVER =
  'pods "web" is forbidden: exceeded quota: tenant-quota, requested: limits.cpu=1, used: limits.cpu=4, limited: limits.cpu=4';
const hard = { 'limits.cpu': 4 };
const quota = object(ResourceQuota, 'tenant-a/tenant-quota', { spec: { hard }, status: { hard, used: hard } });
const evacuated = vmInstance('tenant-a/web', { vmi: { status: { evacuationNodeName: 'node-1' } } });

function unissued(host: string, error: string) {
  const certificate = object(
    Certificate,
    'tenant-a/web',
    { spec: { dnsNames: [host] } },
    conditions(condition('Ready', 'False')),
  );
  const request = object(
    CertificateRequest,
    'tenant-a/web-1',
    ownedBy(certificate),
    annotations({ 'cert-manager.io/certificate-revision': '1' }),
    conditions(condition('Ready', 'False', '1h', 'Failed', error)),
  );
  return [object(Namespace, 'tenant-a', labels({ [TENANT_DOMAIN]: 'a.example.org' })), certificate, request];
}
const noRecord = (host) => unissued(host, `DNS problem: NXDOMAIN looking up A for ${host}`);
const policy = (more = {}) => [
  object(CILIUM_POLICY_KINDS[0], 'tenant-a/allow', conditions(condition('Valid', 'False')), more),
];

describe('whose move an incident is', () => {
  it.each([
    ['a refused value', 'tenant', 'release-failed', badValue('tenant-a')],
    ["the root tenant's refused value", 'operator', 'release-failed', badValue('tenant-root')],
    ['a VM loop', 'operator', 'vm-generation-lag', loopingVm('tenant-a/web').all],
    ['a spent quota', 'tenant', 'quota-exceeded', [quota, ...refused('tenant-a/web', OVER)]],
    [
      'a quota in the way of a drain',
      'operator',
      'quota-exceeded',
      [quota, ...evacuated.all, warningEvent(evacuated.vmi, 'FailedCreate', OVER)],
    ],
    ["no record in the tenant's zone", 'tenant', 'certificate-not-ready', noRecord('shop.example.com')],
    ["no record in the provider's zone", 'operator', 'certificate-not-ready', noRecord('shop.a.example.org')],
    [
      'an ACME server that does not resolve',
      'operator',
      'certificate-not-ready',
      unissued('shop.example.com', 'lookup acme.example.net: no such host'),
    ],
    [
      'an invalid SecurityGroup',
      'tenant',
      'network-policy-unhealthy',
      policy(labels({ 'sdn.cozystack.io/securitygroup': 'true' })),
    ],
    ["a chart's invalid policy", 'operator', 'network-policy-unhealthy', policy()],
  ])("%s is the %s's", (_, move, check, objects) => {
    const rooted = reportOf(objects).incidents.filter(({ roots }) => roots[0].startsWith(`${check}:`));
    expect(rooted.map((incident) => incident.move)).toEqual([move]);
  });

  it('tells a tenant how to get under a quota that it cannot raise', () => {
    const [deployment] = refused('tenant-a/web', OVER);
    const event = patched(warningEvent(deployment, 'FailedCreate', OVER), { count: 5 });
    const [incident] = asTenant([quota, event]).report.incidents;
    expect(incident.move).toBe('tenant');
    expect(incident.remediation.filter(({ effect }) => effect !== 'read')).toMatchObject([
      { effect: 'manual', description: expect.stringMatching(/^Shrink or remove/) },
    ]);
  });
});
