import { describe, expect, it } from 'vitest';
import { serviceUnreachable } from '../../../src/checks/network/service-unreachable.js';
import { EndpointSlice, Service } from '../../../src/resources/kinds/network.js';
import { Pod, StatefulSet } from '../../../src/resources/kinds/workloads.js';
import { crashing, deployed, served } from '../../support/builders/cluster.js';
import { ingressTo, routeTo } from '../../support/builders/network.js';
import { created, labels, object, ownedBy, patched, renderedBy } from '../../support/builders/object.js';
import { release } from '../../support/builders/releases.js';
import { pod } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const listening = (...ports) => ({ spec: { containers: [{ name: 'main', ports }] } });
const web = (...ports) => deployed('tenant-a/web', [listening(...ports)]);
const HTTP = { name: 'http', containerPort: 8080 };
const service = (selector, ports = [{ port: 80, targetPort: 8080 }], name = 'web', ...patches) =>
  object(Service, `tenant-a/${name}`, { spec: { selector, ports } }, ...patches);
const forwarding = (...ports) => service({ app: 'web' }, ports);
const store = object(StatefulSet, 'tenant-a/db', { spec: { replicas: 2 }, status: { replicas: 2, readyReplicas: 2 } });
const members = (...roles) =>
  roles.map((role, index) => pod(`tenant-a/db-${index}`, ownedBy(store), labels({ db: 'a', role })));
const byRole = (role, name = 'db') => service({ db: 'a', role }, undefined, name);
const stopped = (...patches) =>
  served('tenant-a/web', []).map((one) => (one.kind === 'Deployment' ? patched(one, ...patches) : one));
const application = release('tenant-a/app', { spec: { values: { replicas: 0 } } });

describe('service-unreachable', () => {
  it.each([
    ['a Service that works', [forwarding({ port: 80, targetPort: 'http' }), ...web(HTTP)]],
    ['pods that declare no port', [forwarding({ port: 80, targetPort: 8081 }), ...web()]],
    [
      'an undeclared port beside one that works',
      [forwarding({ port: 80, targetPort: 8080 }, { port: 81 }), ...web(HTTP)],
    ],
    [
      'pods that declare only their metrics',
      [forwarding({ port: 443 }), ...web({ name: 'metrics', containerPort: 9090 })],
    ],
    [
      'a port that is published for both protocols',
      [forwarding({ port: 8080 }, { port: 8080, protocol: 'UDP' }), ...web(HTTP)],
    ],
    [
      'the named port of a feature that is off',
      [forwarding({ port: 80, targetPort: 'http' }, { port: 6443, targetPort: 'kubernetes' }), ...web(HTTP)],
    ],
    ['pods that bear no role', [byRole('leader'), ...members(undefined)]],
    ['a Service without a selector', [service(undefined), ...web(HTTP)]],
    ['a Service for metrics', [service({ app: 'wbe' }, [{ name: 'metrics', port: 9090 }]), ...web(HTTP)]],
    [
      'a stopped VM that is published',
      [service({ 'app.kubernetes.io/name': 'vm-instance' }), ingressTo('tenant-a/in', 'web')],
    ],
    ['the replicas of a single instance', [byRole('replica'), store, ...members('primary')]],
    ['a hibernated database', [byRole('primary')]],
    ["a sibling's pods", [service({ app: 'web2' }, undefined, 'web2'), ...web(HTTP)]],
    ['a selector that is like nothing', [service({ app: 'scheduler' }, undefined, 'other'), ...web(HTTP)]],
    ['pods that have a finding of their own', served('tenant-a/web', [crashing('1h')])],
    [
      'a workload that is refused its pods',
      [forwarding({ port: 80 }), ...deployed('tenant-a/web', [], 1), ingressTo('tenant-a/in', 'web')],
    ],
    ['zero replicas in the values', [application, ...stopped(renderedBy(application))]],
    ['a workload that its operator has stopped', stopped(ownedBy(store))],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(serviceUnreachable, objects)).toEqual([]);
  });

  it('says nothing of pods that it could not read', () => {
    const objects = [service({ app: 'web' }), ingressTo('tenant-a/in', 'web')];
    expect(findingsOf(serviceUnreachable, objects, { unreadable: [Pod] })).toEqual([]);
    expect(said(findingOf(serviceUnreachable, objects))).toMatch(/matches no pod[^]*Ingress tenant-a\/in/);
  });

  it.each([
    ['its namesake', service({ app: 'shop' })],
    ['a slip', service({ app: 'wbe' }, undefined, 'front')],
  ])('finds the pods that a selector was meant for by %s', (_, subject) => {
    const finding = findingOf(serviceUnreachable, [subject, ...web(HTTP)]);
    expect(finding.evidence[0]).toBe('The nearest is pod web-abc-0, which has app=web.');
    expect(finding.remediation[0]).toMatchObject({
      command: expect.stringContaining('{"spec":{"selector":{"app":"web"}}}'),
      onlyIf: expect.stringContaining('Deployment tenant-a/web'),
    });
  });

  it('never widens a selector', () => {
    const finding = findingOf(serviceUnreachable, [service({ app: 'web', tier: 'front' }), ...web(HTTP)]);
    expect(commandsOf(finding)).toEqual(['kubectl -n tenant-a get pods --show-labels']);
  });

  it.each([
    ['target port 8081', { port: 80, targetPort: 8081 }, '/spec/ports/0/targetPort","value":8080'],
    ['target port htpp', { port: 80, targetPort: 'htpp' }, '/spec/ports/0/targetPort","value":8080'],
    ['as UDP', { port: 80, targetPort: 8080, protocol: 'UDP' }, '/spec/ports/0/protocol","value":"TCP"'],
  ])('corrects a Service that forwards to %s', (words, port, patch) => {
    const finding = findingOf(serviceUnreachable, [forwarding(port), ...web(HTTP)]);
    expect(finding.summary).toContain(words);
    expect(commandsOf(finding)[0]).toContain('{"op":"test","path":"/spec/ports/0/port","value":80}');
    expect(commandsOf(finding)[0]).toContain(patch);
  });

  it('is one critical incident for the Services of a missing master', () => {
    const { incidents } = reportOf([
      byRole('master'),
      byRole('master', 'db-external'),
      store,
      ...members('slave', 'slave'),
    ]);
    expect(incidents).toMatchObject([{ severity: 'critical', title: expect.stringContaining('2 Services') }]);
  });

  it('shows a failover as early', () => {
    const [old, renewed] = members('slave', 'slave');
    expect(findingOf(serviceUnreachable, [byRole('master'), old, patched(renewed, created('20s'))]).early).toBe(true);
  });

  it.each([
    ['info', stopped()],
    ['warning', [...stopped(), routeTo('tenant-a/in', { name: 'web' })]],
    ['warning', stopped({ metadata: { managedFields: [{ manager: 'kubectl', subresource: 'scale' }] } })],
  ])('rates a workload at zero as %s, and never starts it unasked', (severity, objects) => {
    const finding = findingOf(serviceUnreachable, objects);
    expect(finding.severity).toBe(severity);
    expect(finding.remediation[0]).toMatchObject({ risk: 'disruptive', onlyIf: expect.stringContaining('on purpose') });
  });

  it('sees ready pods that never become endpoints', () => {
    const objects = served('tenant-a/web', [{}]).map((one) =>
      one.kind === EndpointSlice.kind ? patched(one, { endpoints: [] }) : one,
    );
    expect(findingOf(serviceUnreachable, objects).summary).toContain('although it selects 1 ready pod');
  });
});
