import { describe, expect, it } from 'vitest';
import { mongodbUnhealthy } from '../../../src/checks/applications/mongodb-unhealthy.js';
import { appView } from '../../../src/diagnosis/views/app.js';
import { PerconaServerMongoDB } from '../../../src/resources/kinds/applications.js';
import { Namespace } from '../../../src/resources/kinds/core.js';
import { Deployment } from '../../../src/resources/kinds/workloads.js';
import { labels, object, renderedBy } from '../../support/builders/object.js';
import { applicationRelease } from '../../support/builders/releases.js';
import { deployment } from '../../support/builders/workloads.js';
import { brief, reportOf } from '../../support/diagnose.js';
import { flagging } from '../../support/links.js';

const providers = { 'namespace.cozystack.io/seaweedfs': 'tenant-root', 'namespace.cozystack.io/ingress': 'tenant-a' };
const storage = applicationRelease('tenant-root/seaweedfs', 'SeaweedFS', 'seaweedfs');
const ingress = applicationRelease('tenant-a/ingress', 'Ingress', 'ingress');
const filer = deployment('tenant-root/filer', {}, renderedBy(storage));
const nginx = deployment('tenant-a/nginx', {}, renderedBy(ingress));
const bystander = deployment('tenant-root/other');
const own = [
  object(Namespace, 'tenant-a-b', labels(providers)),
  applicationRelease('tenant-a-b/bucket-photos', 'Bucket', 'photos'),
];
const all = [...own, storage, ingress, filer, nginx, bystander];

function breaking(subject) {
  const check = flagging('fault', Deployment, subject);
  return { ...check, examine: (...given) => ({ ...check.examine(...given), severity: 'critical' }) };
}
const page = (objects, check, name?, namespace?) =>
  reportOf(objects, { checks: [check], view: appView(name, false, namespace), namespace });
const brieflyOf = ({ verdict, label, children }) => `${verdict} ${label} (${children.length})`;
const top = ({ sections: [{ root }] }) => [root, ...root.children.slice(1)].map(brieflyOf);

describe("an application's shared services", () => {
  it.each([undefined, 'tenant-a-b'])('bring in the fault of an ancestor, with -n %s', (namespace) => {
    const report = page(all, breaking(filer), 'photos', namespace);
    expect(report.findings.map(brief)).toEqual(['critical fault filer']);
    expect(top(report)).toEqual([
      'critical Bucket/photos (3)',
      'critical Shared seaweedfs in tenant-root (1)',
      'ok Shared ingress in tenant-a (0)',
    ]);
  });

  it("leave out the ancestor's other faults", () => {
    const report = page(all, breaking(bystander), 'photos', 'tenant-a-b');
    expect(report.findings).toEqual([]);
    expect(top(report)[0]).toBe('ok Bucket/photos (3)');
  });

  it('make it no worse than a warning where it works without them', () => {
    expect(top(page(all, breaking(nginx), 'photos'))[0]).toBe('warning Bucket/photos (3)');
  });

  it('are not taken for healthy when they are not there', () => {
    expect(top(page(own, breaking(filer), 'photos'))[1]).toBe('unknown Shared seaweedfs in tenant-root (0)');
  });

  it('count in the table too', () => {
    const { rows } = page(all, breaking(filer), undefined, 'tenant-a-b').sections[0];
    expect(rows).toEqual([['tenant-a-b', 'Bucket/photos', 'critical', '-', 'fault']]);
  });
});

it.each([
  [{ state: 'ready' }, 'ok', 'Ready'],
  [{ state: 'paused' }, 'ok', 'paused'],
  [{ state: 'error', message: 'ReplicaSetNoPrimary' }, 'critical', 'has no primary [mongodb-unhealthy]'],
])("an operator's object with %j is judged as the findings judge it", (status, verdict, state) => {
  const app = applicationRelease('tenant-a/mongodb-cart', 'MongoDB', 'cart');
  const cluster = object(PerconaServerMongoDB, 'tenant-a/mongodb-cart', renderedBy(app), { status });
  const { root } = page([app, cluster], mongodbUnhealthy, 'cart').sections[0];
  expect(root).toMatchObject({ verdict, children: [{ children: [{ verdict, state }] }] });
});
