import { describe, expect, it } from 'vitest';
import { gatewayNotReconciled } from '../../../src/checks/applications/gateway-not-reconciled.js';
import { TenantGateway } from '../../../src/resources/kinds/applications.js';
import { Service } from '../../../src/resources/kinds/network.js';
import { ago, condition, conditions, created, object, patched } from '../../support/builders/object.js';
import { ready, writtenBy } from '../../support/builders/platform.js';
import { findingOf, findingsOf } from '../../support/diagnose.js';
import { flagging, linksOf } from '../../support/links.js';

const gateway = (...patches) =>
  object(TenantGateway, 'tenant-a/cozystack', { status: { observedGeneration: 1 } }, ...patches);
const error = (since, message) => ready('False', since, 'ReconcileError', message);
const edited = (since) =>
  patched(writtenBy('helm-controller', since), { metadata: { generation: 2 } }, ready('True', '9d'));
const stalled = (reason, message = '') => conditions({ ...condition('Stalled', 'True', '1s'), reason, message });
const SERVING = { status: { listeners: [{ name: 'http', ready: true }] } };

describe('gateway-not-reconciled', () => {
  it.each([
    ['a Ready gateway', [ready('True', '9d')]],
    ['a new one', [{ status: undefined }, created('4m')]],
    ['a fresh edit', [edited('4m')]],
    ['a write conflict', [error('1h', 'the object has been modified')]],
    ['a fresh edit whose fields are not listed', [edited('4m'), writtenBy('helm-controller', '4m', {})]],
    ['a Gateway that is being programmed', [ready('False', '14m', 'GatewayNotProgrammed')]],
  ])('is quiet about %s', (_, patches) => {
    expect(findingsOf(gatewayNotReconciled, [gateway(...patches)])).toEqual([]);
  });

  it.each([
    ['a short error', [error('4m', 'timeout')]],
    [
      'an error that just replaced another reason',
      [error('1h', 'timeout'), writtenBy('cozystack-controller', '1m', { 'f:status': {} })],
    ],
    [
      'a fresh status whose fields are not listed',
      [error('1h', 'timeout'), { metadata: { managedFields: [{ subresource: 'status', time: ago('1m') }] } }],
    ],
  ])('shows %s as early', (_, patches) => {
    expect(findingOf(gatewayNotReconciled, [gateway(...patches)])).toMatchObject({ severity: 'info', early: true });
  });

  it.each([
    ['has a spec that the controller refuses', error('1s', 'certMode=dns01 requires spec.dns01 to be set')],
    ['has a spec that the controller refuses', ready('False', '1s', 'GatewayClassUnsupported')],
    ['has failed to reconcile', conditions(condition('Stalled', 'True', '1s'))],
    ['has failed to reconcile', stalled('ListenersNotReady')],
    ['has had no working Gateway', stalled('GatewayNotAccepted')],
    ['is blocked by issuer', stalled('Refused', 'issuer tenant-a/x exists but is not owned')],
    ['has failed to reconcile', error('6m', 'timeout')],
    ['has had no working Gateway', ready('False', '16m', 'GatewayNotAccepted')],
    ['is not reconciled', { status: undefined }],
    ['is not reconciled', edited('6m')],
  ])('says that it %s (%#), as critical unless a listener serves', (words, patch) => {
    expect(findingOf(gatewayNotReconciled, [gateway(patch)])).toMatchObject({
      severity: 'critical',
      summary: expect.stringContaining(words),
    });
    expect(findingOf(gatewayNotReconciled, [gateway(patch, SERVING)]).severity).toBe('warning');
  });

  it('only notes listeners that are not ready', () => {
    expect(findingOf(gatewayNotReconciled, [gateway(ready('False', '9d', 'ListenersNotReady'))]).severity).toBe('info');
  });

  it.each([
    ['gateway', 'gateway.gateway.networking.k8s.io'],
    ['httproute', 'httproute.gateway.networking.k8s.io'],
    ['issuer', 'issuer.cert-manager.io'],
    ['certificate', 'certificate.cert-manager.io'],
  ])('saves a foreign %s before deleting it, then wakes the controller', (kind, type) => {
    const message = `${kind} tenant-a/mine exists but is not owned by TenantGateway cozystack; refusing to take over`;
    expect(findingOf(gatewayNotReconciled, [gateway(error('1s', message))]).remediation.slice(0, 3)).toMatchObject([
      { risk: 'safe', command: `kubectl -n tenant-a get ${type} mine -o yaml` },
      {
        risk: 'destructive',
        command: `kubectl -n tenant-a delete ${type} mine --wait=false`,
        onlyIf: expect.any(String),
      },
      { risk: 'safe', command: expect.stringMatching(/annotate tenantgateway\S* cozystack --overwrite /) },
    ]);
  });

  it('is caused by a load balancer without an address', () => {
    const service = object(Service, 'tenant-a/cilium-gateway-cozystack');
    expect(
      linksOf(
        [gatewayNotReconciled, flagging('fault', Service, service)],
        [service, gateway(ready('False', '1h', 'GatewayNotProgrammed'))],
      ),
    ).toEqual(['fault > gateway-not-reconciled']);
  });
});
