import { describe, expect, it } from 'vitest';
import { addressesLow } from '../../../src/checks/network/addresses-low.js';
import { Subnet } from '../../../src/resources/kinds/kube-ovn.js';
import { IPAddressPool } from '../../../src/resources/kinds/metallb.js';
import { Service } from '../../../src/resources/kinds/network.js';
import { object } from '../../support/builders/object.js';
import { findingOf, findingsOf } from '../../support/diagnose.js';

const pool = (name, assignedIPv4, availableIPv4, spec = {}) =>
  object(IPAddressPool, `cozy-metallb/${name}`, { spec, status: { assignedIPv4, availableIPv4 } });
const subnet = (v4usingIPs, v4availableIPs) => object(Subnet, 'net', { status: { v4usingIPs, v4availableIPs } });

describe('addresses-low', () => {
  it.each([
    ['room', [pool('a', 60, 4), subnet(200, 53)]],
    ['a full pool beside one with room', [pool('a', 64, 0), pool('b', 0, 64)]],
    ['a pool of one', [pool('a', 1, 0)]],
    ['ranges of IPv6', [pool('a', 0, 0), subnet(0, 0)]],
    [
      'a pool that a pending Service names',
      [pool('a', 64, 0), object(Service, 'a/web', { spec: { type: 'LoadBalancer' } })],
    ],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(addressesLow, objects)).toEqual([]);
  });

  it.each([
    ['warning', '2 addresses left of 4093', [subnet(4091, 2)]],
    ['warning', 'no address left of 64', [pool('a', 64, 0), pool('b', 0, 64, { autoAssign: false })]],
    ['info', 'no address left of 4', [pool('a', 4, 0)]],
  ])('is a %s with %s', (severity, words, objects) => {
    expect(findingOf(addressesLow, objects)).toMatchObject({ severity, summary: expect.stringContaining(words) });
  });
});
