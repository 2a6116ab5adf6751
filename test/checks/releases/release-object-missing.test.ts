import { describe, expect, it } from 'vitest';
import { releaseObjectMissing } from '../../../src/checks/releases/release-object-missing.js';
import { appView } from '../../../src/diagnosis/views/app.js';
import { PostgresCluster } from '../../../src/resources/kinds/postgres.js';
import { Deployment, Job } from '../../../src/resources/kinds/workloads.js';
import { condition, conditions, object } from '../../support/builders/object.js';
import { applicationRelease, inventory } from '../../support/builders/releases.js';
import { deployment } from '../../support/builders/workloads.js';
import { findingOf, findingsOf, reportOf } from '../../support/diagnose.js';

const web = deployment('tenant-a/vpn-x');
const database = object(PostgresCluster, 'tenant-a/db');
const rendering = (objects, ...patches) =>
  applicationRelease('tenant-a/vpn-x', 'VPN', 'x', inventory(objects), ...patches);

describe('release-object-missing', () => {
  it.each([
    ['all that it lists', [rendering([web]), web]],
    ['a Job that has expired', [rendering([object(Job, 'tenant-a/init')])]],
    ['a suspended release', [rendering([web], { spec: { suspend: true } })]],
    ['an upgrade that has just ended', [rendering([web], conditions(condition('Ready', 'True', '10s')))]],
    ['a release into another cluster', [rendering([web], { spec: { kubeConfig: { secretRef: { name: 'k' } } } })]],
    ['a migration at work', [rendering([web]), object(Job, 'cozy-system/cozystack-migration-hook')]],
    ['a kind of which a dump has none', [rendering([database])]],
  ])('is quiet for %s', (_, objects) => expect(findingsOf(releaseObjectMissing, objects)).toEqual([]));

  it('says nothing of a kind that was not read', () => {
    expect(findingsOf(releaseObjectMissing, [rendering([web])], { unreadable: [Deployment] })).toEqual([]);
  });

  it.each([
    ['Deployment tenant-a/vpn-x', [rendering([web])]],
    ['Cluster tenant-a/db', [rendering([database]), object(PostgresCluster, 'tenant-b/db')]],
  ])('has %s made again, once a person agrees', (name, objects) => {
    const { summary, remediation } = findingOf(releaseObjectMissing, objects);
    expect(summary).toContain(name);
    expect(remediation[0]).toMatchObject({ command: expect.stringContaining('forceAt'), onlyIf: expect.any(String) });
  });

  it.each([
    ['warning', web],
    ['info', object(Job, 'tenant-a/init')],
  ])("agrees with the application's tree: %s", (verdict, gone) => {
    const { sections, findings } = reportOf([rendering([gone])], { view: appView('x') });
    expect(findings.map(({ severity }) => severity)).toEqual(verdict === 'info' ? [] : [verdict]);
    expect(JSON.stringify(sections)).toContain(`"state":"does not exist","verdict":"${verdict}"`);
  });
});
