import { describe, expect, it } from 'vitest';
import { loadbalancerPending } from '../../../src/checks/network/loadbalancer-pending.js';
import { IPAddressPool } from '../../../src/resources/kinds/metallb.js';
import { Service } from '../../../src/resources/kinds/network.js';
import { annotations, created, labels, object } from '../../support/builders/object.js';
import { crashing } from '../../support/builders/services.js';
import { pod, warningEvent } from '../../support/builders/workloads.js';
import { causesOf, commandsOf, findingOf, findingsOf, reportOf } from '../../support/diagnose.js';

const balancer = (name, ...patches) =>
  object(Service, `tenant-a/${name}`, { spec: { type: 'LoadBalancer' } }, ...patches);
const pool = (availableIPv4, spec = {}, name = 'public') =>
  object(IPAddressPool, `cozy-metallb/${name}`, {
    spec: { addresses: ['192.0.2.0/30'], ...spec },
    status: { assignedIPv4: 4, availableIPv4 },
  });

describe('loadbalancer-pending', () => {
  it.each([
    ['an address', balancer('web', { status: { loadBalancer: { ingress: [{ hostname: 'lb.example.org' }] } } })],
    ['a ClusterIP with externalIPs', balancer('web', { spec: { type: 'ClusterIP', externalIPs: ['192.0.2.1'] } })],
  ])('is quiet about %s', (_, service) => {
    expect(findingsOf(loadbalancerPending, [service, pool(0)])).toEqual([]);
  });

  it('shows a young Service only when its pool is used up', () => {
    const young = balancer('web', created('4m'));
    expect(findingsOf(loadbalancerPending, [young, pool(4)])).toEqual([]);
    expect(findingOf(loadbalancerPending, [young, pool(0)])).toMatchObject({ early: true });
  });

  it.each([
    ['no address pool exists', {}, []],
    ['no address pool has autoAssign', {}, [pool(4, { autoAssign: false })]],
    [
      'address pool public is used up',
      {},
      [pool(0), pool(4, { serviceAllocation: { namespaces: ['tenant-b'] } }, 'theirs')],
    ],
    [
      'address pool small is used up',
      annotations({ 'metallb.io/address-pool': 'small' }),
      [pool(4), pool(0, { autoAssign: false }, 'small')],
    ],
    [
      'the requested address pool gone does not exist',
      annotations({ 'metallb.universe.tf/address-pool': 'gone' }),
      [pool(4)],
    ],
    [
      'the address pools are reserved for other Services',
      {},
      [pool(4, { serviceAllocation: { serviceSelectors: [{ matchLabels: { a: 'b' } }] } })],
    ],
  ])('tells without an event that %s', (reason, patch, pools) => {
    expect(findingOf(loadbalancerPending, [balancer('web', patch), ...pools])).toMatchObject({
      severity: 'warning',
      summary: `Service tenant-a/web has no load balancer address: ${reason}.`,
    });
  });

  it.each([
    ['another class', { spec: { loadBalancerClass: 'io.cilium/l2-announcer' } }, {}],
    ['pools that it could not read', {}, { unreadable: [IPAddressPool] }],
  ])('does not blame the pools for %s', (_, patch, options) => {
    expect(findingOf(loadbalancerPending, [balancer('web', patch), pool(0)], options).summary).toBe(
      'Service tenant-a/web has no load balancer address.',
    );
  });

  it("quotes MetalLB's event, however old", () => {
    const service = balancer('web', { spec: { loadBalancerIP: '192.0.2.9' } });
    const event = warningEvent(service, 'AllocationFailed', '"192.0.2.9" is not allowed in config', '55m');
    expect(findingOf(loadbalancerPending, [service, event, pool(4)]).evidence[0]).toContain('is not allowed in config');
  });

  it('is one incident for one full pool, which it extends', () => {
    const { incidents } = reportOf([balancer('web'), balancer('db'), pool(0)]);
    expect(incidents.map(({ title }) => title)).toEqual([
      '2 load balancers have no address: address pool public is used up.',
    ]);
    expect(commandsOf(incidents[0])).toEqual([
      `kubectl -n cozy-metallb patch ipaddresspool.metallb.io public --type=json -p '[{"op":"add","path":"/spec/addresses/-","value":"<new range>"}]'`,
    ]);
  });

  it("is a symptom of MetalLB's controller when nothing has answered", () => {
    const controller = pod(
      'cozy-metallb/controller',
      labels({ 'app.kubernetes.io/component': 'controller' }),
      crashing('1h'),
    );
    expect(causesOf(reportOf([balancer('web'), pool(4), controller]), loadbalancerPending.id)).toEqual([
      'pods-failing',
    ]);
  });
});
