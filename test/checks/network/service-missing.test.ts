import { describe, expect, it } from 'vitest';
import { serviceMissing } from '../../../src/checks/network/service-missing.js';
import { Service } from '../../../src/resources/kinds/network.js';
import { ingressTo, routeTo } from '../../support/builders/network.js';
import { condition, conditions, created, object, renderedBy } from '../../support/builders/object.js';
import { release } from '../../support/builders/releases.js';
import { cozystack, deployment } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const web = object(Service, 'tenant-a/web', { spec: { ports: [{ name: 'http', port: 80 }] } });
const alias = (path, externalName) => object(Service, path, { spec: { type: 'ExternalName', externalName } });
const client = (value) => deployment('tenant-a/client', { env: [{ name: 'WEB_ADDR', value }] });
const installing = release('tenant-a/app', conditions(condition('Ready', 'Unknown', '1m', 'Progressing')));
const agentsAlias = (name) => alias(`cozy-monitoring/${name}`, `${name}.tenant-root.svc.cluster.local`);

describe('service-missing', () => {
  it.each([
    ['a port by number', [ingressTo('tenant-a/in', 'web')]],
    ['a port by name', [ingressTo('tenant-a/in', 'web', { name: 'http' })]],
    ['any port of an alias', [alias('tenant-a/out', 'example.org'), ingressTo('tenant-a/in', 'out')]],
    ["another cluster's name", [alias('tenant-a/out', 'db.shop.svc.other.example')]],
    ['a backend without weight', [routeTo('tenant-a/in', { name: 'gone', weight: 0 })]],
    ['a backend of another kind', [routeTo('tenant-a/in', { group: 'example.org', kind: 'Bucket', name: 'gone' })]],
    ['a release that is installing', [installing, ingressTo('tenant-a/in', 'gone', undefined, renderedBy(installing))]],
    ['an address that works', [client('web:80')]],
    ['the address of an optional part', [client('assistant:80')]],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(serviceMissing, [web, ...objects])).toEqual([]);
  });

  it('says nothing of a namespace that was not read', () => {
    expect(findingsOf(serviceMissing, [alias('tenant-a/db', 'db.tenant-b.svc')], { namespace: 'tenant-a' })).toEqual(
      [],
    );
  });

  it.each([
    [
      'Service tenant-a/wbe, which does not exist.\nThe nearest name is that of Service web',
      ingressTo('tenant-a/in', 'wbe'),
    ],
    ['no such port.\nService tenant-a/web has 80 (http)', ingressTo('tenant-a/in', 'web', { number: 8080 })],
    [
      'Service tenant-b/web, which does not exist',
      routeTo('tenant-a/in', { namespace: 'tenant-b', name: 'web', port: 80 }),
    ],
    ['is an alias of Service tenant-b/db', alias('tenant-a/db', 'db.tenant-b.svc.cozy.local.')],
    ['in WEB_ADDR the address of Service tenant-a/web-old', client('web-old:80')],
    ['in WEB_ADDR the address of port 81', client('web:81')],
  ])('says "%s"', (words, subject) => {
    const finding = findingOf(serviceMissing, [web, subject]);
    expect(finding.severity).toBe('warning');
    expect(said(finding)).toContain(words);
  });

  it('raises no alarm for the export proxy of a stock installation', () => {
    const refused = {
      status: { parents: [{ conditions: [condition('ResolvedRefs', 'False', '9d', 'BackendNotFound')] }] },
    };
    const { findings } = reportOf([routeTo('cozy-kubevirt/vm-exportproxy', { name: 'vm-exportproxy' }, refused)]);
    expect(findings).toMatchObject([{ check: 'service-missing', severity: 'info' }]);
  });

  it('shows a new Ingress as early', () => {
    expect(findingOf(serviceMissing, [ingressTo('tenant-a/in', 'gone', undefined, created('1m'))]).early).toBe(true);
  });

  it.each([
    ['1.5.4', false],
    ['1.6.2', true],
  ])("is one incident for the agents' aliases, and on %s names only values that exist", (version, hasSwitch) => {
    const { incidents } = reportOf(
      [cozystack(version), agentsAlias('vlinsert-generic'), agentsAlias('vminsert-longterm')],
      {
        checks: [serviceMissing],
      },
    );
    expect(incidents).toHaveLength(1);
    expect(commandsOf(incidents[0])[0]).toContain(
      `tenants.apps.cozystack.io root --type=merge -p '{"spec":{"monitoring":true}}'`,
    );
    expect(JSON.stringify(incidents).includes('rootEnabled')).toBe(hasSwitch);
  });
});
