import { describe, expect, it } from 'vitest';
import { checkUpgrade } from '../../../src/app/index.js';
import { ALL_CHECKS, CHECKS } from '../../../src/checks/index.js';
import { planFor } from '../../../src/diagnosis/diagnose.js';
import { exitStatus } from '../../../src/diagnosis/report.js';
import { upgradeView } from '../../../src/diagnosis/views/upgrade.js';
import { parseTarget } from '../../../src/facts/upgrade/path.js';
import { REMINDERS } from '../../../src/facts/upgrade/reminders.js';
import { render } from '../../../src/output/index.js';
import { PostgresCluster } from '../../../src/resources/kinds/postgres.js';
import { LegacyEtcdCluster } from '../../../src/resources/kinds/upgrade.js';
import { app, platform, stamp } from '../../checks/upgrade/example.js';
import { instanceOn, silentNode } from '../../support/builders/cluster.js';
import { object } from '../../support/builders/object.js';
import { postgres } from '../../support/builders/services.js';
import { cozystack } from '../../support/builders/workloads.js';
import { cozy, dumpFile } from '../../support/cli.js';
import { brief, reportOf, snapshotOf } from '../../support/diagnose.js';

const HAZARDS_ONLY = ALL_CHECKS.filter(({ area }) => area === 'upgrade');

function upgrade(objects, to, checks = HAZARDS_ONLY) {
  const upgradeTo = parseTarget(to);
  return reportOf(objects, { checks, upgradeTo, view: upgradeView(upgradeTo) });
}
const fieldsOf = (report) => Object.fromEntries(report.sections[0].fields);
const linesOf = (report, title) => report.sections.find((section) => section.title.startsWith(title))?.lines ?? [];

describe('the path of an upgrade', () => {
  it.each([
    ['1.4.6', '1.7.0', 'every upgrade, 1.5.0, 1.5.4, 1.6.0, 1.6.5, 1.7.0'],
    ['1.5.2', '1.5.4', 'every upgrade, 1.5.4'],
    ['1.6.1', '1.6.2', 'every upgrade'],
    ['1.6.1', '1.6', 'every upgrade, 1.6.5'],
    ['1.6.5', 'v1.7', 'every upgrade, 1.7.0'],
    ['1.6.5', '1.7.0-rc.2', 'every upgrade, 1.7.0'],
    ['1.7.0-rc.2', 'v1.7.0', 'every upgrade'],
    ['1.7.0', '1.7.0', undefined],
    ['1.7.3', '1.7', undefined],
    ['1.9.0', '1.9.0', undefined],
  ])('from %s to %s has the hazards of %s', (from, to, steps) => {
    const report = upgrade([cozystack(from)], to);
    expect(fieldsOf(report)['Hazards of']).toBe(steps);
    expect(exitStatus(report, 'warning')).toBe(0);
  });

  it.each([
    [[cozystack('1.6.2')], '1.6.1'],
    [[cozystack('1.6.2')], '1.5'],
    [[cozystack('1.7.0')], '1.7.0-rc.1'],
    [[stamp(54)], '1.5.4'],
  ])('refuses a downgrade (%#)', (objects, to) => {
    expect(() => upgrade(objects, to)).toThrow(/older than the installed/);
  });

  it.each(['', 'latest', '1', '1.7.x', '1.7.0.1', '>=1.7'])('refuses the version "%s"', (input) => {
    expect(() => parseTarget(input)).toThrow(/not a Cozystack version/);
  });

  it.each([
    [[cozystack('1.6.5')], '1.8', /hazards of 1\.8\.0 are unknown/],
    [[cozystack('1.6.5')], '1.7.1', /hazards of 1\.7\.1 are unknown/],
    [[cozystack('1.6.2')], '1.6.6', /stops at 1\.6\.5/],
    [[cozystack('1.3.2')], '1.5.4', /up to 1\.4\.0 are unknown/],
    [[], '1.7.0', /installed version is unknown/],
  ])('is never clear beyond the table, whatever checks are chosen (%#)', (objects, to, reason) => {
    const report = upgrade(objects, to, CHECKS.slice(0, 1));
    expect(report.notChecked).toEqual([{ check: 'upgrade-path', reason: expect.stringMatching(reason) }]);
    expect(exitStatus(report, 'never')).toBe(3);
  });

  it('still checks the known steps on the way to an unknown target', () => {
    expect(upgrade([cozystack('1.6.5'), app('HTTPCache')], '2.0.0').findings.map(brief)).toEqual([
      'info upgrade-http-cache-frozen httpcache-main',
    ]);
  });

  it('falls back on the migration stamp', () => {
    expect(fieldsOf(upgrade([stamp(46)], '1.6.2'))).toMatchObject({
      From: '1.5.4 or later, going by migration stamp 46',
      'Hazards of': 'every upgrade, 1.6.0',
    });
  });

  it('reports an unfinished upgrade, and keeps the hazards of its step', () => {
    expect(upgrade([cozystack('1.7.0'), stamp(56), app('HTTPCache')], '1.7.0').findings.map(brief)).toEqual([
      'warning upgrade-path cozystack-version',
      'info upgrade-http-cache-frozen httpcache-main',
    ]);
    expect(upgrade([cozystack('1.7.0'), stamp(61), app('HTTPCache')], '1.7.0').findings).toEqual([]);
  });

  it('reads nothing for the steps that are not crossed', () => {
    const view = upgradeView(parseTarget('1.7.0'));
    const kindsRead = (from) => {
      const checks = view.choose?.(HAZARDS_ONLY, snapshotOf([cozystack(from)], { checks: [], view })) ?? [];
      return planFor({ checks, view }).requests.map(({ kind }) => kind.id);
    };
    expect(kindsRead('1.5.4')).toContain(LegacyEtcdCluster.id);
    expect(kindsRead('1.6.0')).not.toContain(LegacyEtcdCluster.id);
  });
});

describe('the page of an upgrade', () => {
  const etcd = object(LegacyEtcdCluster, 'tenant-root/etcd');

  it('lists blockers, the worst first and one line for each kind, then reminders', () => {
    const old = (name) => app('Kubernetes', { version: 'v1.30' }, name);
    const external = platform({ backupStorage: { provisionBucket: false } });
    const report = upgrade([cozystack('1.5.4'), old('a'), old('b'), etcd, external], '1.6.2');
    expect(report.sections?.map(({ title }) => title.split(':')[0])).toEqual([
      'Upgrade',
      'Blockers',
      'Restarts',
      'Reminders',
    ]);
    expect(linesOf(report, 'Blockers')).toEqual([
      expect.stringMatching(/^- \[critical\] Migration 50/),
      expect.stringMatching(/^- \[warning\] Kubernetes tenant-a\/a.*1 more/),
    ]);
  });

  describe('in a cluster that has a fault already', () => {
    const objects = [cozystack('1.5.4'), silentNode('node-1'), app('Kubernetes', { version: 'v1.30' }, 'old')];
    const report = upgrade(
      objects,
      '1.6.2',
      [...CHECKS, ...HAZARDS_ONLY].filter(({ id }) => /^(upgrade|node)-/.test(id)),
    );

    it('keeps the two apart, and tells the hazard first', () => {
      expect(linesOf(report, 'Blockers')).toEqual([expect.stringContaining('Kubernetes tenant-a/old')]);
      expect(linesOf(report, 'Already broken')).toEqual([expect.stringContaining('node-1')]);
      expect(report.findings[0].check).toMatch(/^upgrade-/);
    });

    it('links each line of the page to its incident', async () => {
      const page = await render(report, 'html');
      const links = [...page.matchAll(/<li>(?:(?!<\/li>).)*?href="#([^"]+)"(?:(?!<\/li>).)*?(tenant-a\/old|node-1)/g)];
      const [hazard, fault] = report.incidents.map(({ id }) => expect.stringContaining(id));
      expect(links.slice(0, 2).map(([, anchor]) => anchor)).toEqual([hazard, fault]);
      for (const [, anchor] of links) expect(page).toContain(`id="${anchor}"`);
    });
  });

  describe('lists what restarts', () => {
    const restarts = (from, to, ...objects) =>
      linesOf(upgrade([cozystack(from), ...objects], to), 'Restarts').join('\n');
    const lone = postgres({ metadata: { name: 'lone' }, spec: { instances: 1 } });

    it('in the releases that are crossed', () => {
      const objects = [postgres(), lone, app('Kafka', {}, 'bus')];
      expect(restarts('1.6.2', '1.7.0', ...objects)).toMatch(
        /are briefly down: tenant-a\/lone\.\n.*must reconnect: tenant-a\/postgres-db\.\n.*KRaft: tenant-a\/bus\./,
      );
      expect(restarts('1.6.1', '1.6.2', ...objects)).not.toContain('tenant-a');
      expect(restarts('1.6.2', '1.6.2', ...objects)).toBe('');
    });

    it('with every tenant who must be told', () => {
      const vms = Array.from({ length: 24 }, (_, n) => instanceOn('node-1', `tenant-${n % 12}/vm-${n}`));
      expect(restarts('1.5.2', '1.5.4', ...vms).match(/2 in tenant-\d+/g)).toHaveLength(12);
    });

    it('and says where the list may be short', () => {
      expect(restarts('1.6.2', '1.9.0')).toContain('may restart more');
      const upgradeTo = parseTarget('1.7.0');
      const options = { checks: HAZARDS_ONLY, upgradeTo, view: upgradeView(upgradeTo), unreadable: [PostgresCluster] };
      expect(linesOf(reportOf([cozystack('1.6.2')], options), 'Restarts').join()).toContain(
        'clusters.postgresql.cnpg.io',
      );
    });
  });

  it('is answered by the library too', async () => {
    const from = [dumpFile([cozystack('1.5.4'), app('Kubernetes', { version: 'v1.30' }, 'old')])];
    const { report, status } = await checkUpgrade('1.6.2', { from, assumeComplete: true });
    expect([status, linesOf(report, 'Blockers')]).toEqual([1, [expect.stringContaining('tenant-a/old')]]);
  });

  it('reminds only of the steps crossed, and of what is not moot', () => {
    const reminders = (objects, to) => linesOf(upgrade(objects, to), 'Reminders');
    expect(reminders([cozystack('1.4.6'), etcd], '1.7.0')).toHaveLength(REMINDERS.length);
    expect(reminders([cozystack('1.6.5')], '1.7.0').join()).toMatch(/^(?!.*MetalLB).*drbd_transport_tcp/);
    expect(reminders([cozystack('1.5.4')], '1.6.0').join()).toMatch(/^(?!.*cozy-backups-creds).*StorageClass/);
  });

  it.each([
    [['--to', '1.5.0'], 2, /older than the installed 1\.6\.2/],
    [['--to', 'next'], 2, /not a Cozystack version/],
    [['--to', '1.9.0', '--skip', 'upgrade'], 3, /NOT CHECKED/],
  ])('as a command, with %j exits %i', async (args, status, pattern) => {
    const from = ['--from', dumpFile([cozystack('1.6.2')]), '--assume-complete', '--fail-on', 'never'];
    const result = await cozy(['doctor', 'upgrade', ...from, ...args]);
    expect(result.status).toBe(status);
    expect(result.stdout + result.stderr).toMatch(pattern);
  });
});
