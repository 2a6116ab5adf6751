import { describe, expect, it } from 'vitest';
import { addressesUnannounced } from '../../../src/checks/network/addresses-unannounced.js';
import { BGPAdvertisement, IPAddressPool, L2Advertisement } from '../../../src/resources/kinds/metallb.js';
import { labels, object } from '../../support/builders/object.js';
import { pod } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf } from '../../support/diagnose.js';

const speaker = pod('cozy-metallb/speaker', labels({ 'app.kubernetes.io/component': 'speaker' }));
const pool = (assignedIPv4 = 2) =>
  object(IPAddressPool, 'cozy-metallb/new', labels({ zone: 'a' }), { status: { assignedIPv4 } });
const l2 = (spec) => object(L2Advertisement, 'cozy-metallb/l2', { spec });
const ofOld = l2({ ipAddressPools: ['old'] });

describe('addresses-unannounced', () => {
  it.each([
    ['an advertisement of all pools', [speaker, pool(), l2({})]],
    ['one that names it', [speaker, pool(), l2({ ipAddressPools: ['new'] })]],
    ['one that selects it', [speaker, pool(), l2({ ipAddressPoolSelectors: [{ matchLabels: { zone: 'a' } }] })]],
    ['BGP', [speaker, pool(), ofOld, object(BGPAdvertisement, 'cozy-metallb/bgp')]],
    ['a pool that is not in use', [speaker, pool(0), ofOld]],
    ['a MetalLB without speakers', [pool(), ofOld]],
  ])('is quiet for %s', (_, objects) => expect(findingsOf(addressesUnannounced, objects)).toEqual([]));

  it('says nothing where advertisements were not read', () => {
    expect(findingsOf(addressesUnannounced, [speaker, pool(), ofOld], { unreadable: [BGPAdvertisement] })).toEqual([]);
  });

  it('adds a forgotten pool to the others', () => {
    const finding = findingOf(addressesUnannounced, [speaker, pool(), ofOld]);
    expect([finding.severity, commandsOf(finding)[0]]).toEqual(['warning', expect.stringContaining('["old","new"]')]);
  });

  it('is a notice where MetalLB announces nothing', () => {
    expect(findingOf(addressesUnannounced, [speaker, pool()]).severity).toBe('info');
  });
});
