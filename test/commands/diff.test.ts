import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { compareReports } from '../../src/diagnosis/compare.js';
import { kindIdOf } from '../../src/resources/object.js';
import { finding, reportWith } from '../support/builders/report.js';
import { failing, release } from '../support/builders/releases.js';
import { cozy, dumpFile, ROOT, scratchFile } from '../support/cli.js';
import { reportOf } from '../support/diagnose.js';
import { jsonOf, yamlOf } from '../support/dumps.js';

const at = (name: string, severity: 'critical' | 'warning' | 'info') =>
  finding('release-loop', `tenant-a/${name}`, { severity });
const saved = (report: object, write = jsonOf) => scratchFile('report', write(report));
const reportOn = (...findings: ReturnType<typeof at>[]) => ({ ...reportWith(...findings), checks: ['release-loop'] });
const older = reportOn(at('fixed', 'critical'), at('worse', 'warning'), at('same', 'warning'));
const newer = reportOn(at('worse', 'critical'), at('same', 'warning'), at('fresh', 'info'));
const diff = (...args: string[]) => cozy(['doctor', 'diff', ...args]);
const summaryOf = async (...args: string[]) => {
  const { status, stdout } = await diff(...args, '-o', 'json');
  return { status, ...JSON.parse(stdout).summary };
};

describe('a finding that the newer report lacks', () => {
  it('is resolved if its check ran', () => expect(compareReports(older, reportOn()).resolved).toHaveLength(3));

  it.each([
    ['the check could not be completed', { notChecked: [{ check: 'release-loop', reason: 'forbidden' }] }],
    ['its kind could not be read', { unread: [kindIdOf(older.findings[0].resource)] }],
    ['the check was skipped', { checks: [] }],
    ['the run was of another namespace', { namespace: 'tenant-b' }],
    ['the dump was of other namespaces', { namespacesRead: ['tenant-b'] }],
    ['the page was of one object', { focused: true, sections: [{ title: 'VM web', type: 'lines', lines: [] }] }],
    ['it is ignored', { ignored: older.findings.map((one) => ({ ...one, reason: 'known' })) }],
  ])('is not resolved if %s', (_, limit) => {
    expect(compareReports(older, { ...reportOn(), ...limit } as never)).toMatchObject({
      resolved: [],
      unchecked: older.findings,
    });
  });
});

describe('cozy doctor diff', () => {
  it('says when the two are of different clusters', async () => {
    const [prod, staging] = ['prod', 'staging'].map((name) =>
      saved({ ...older, cluster: { name, cozystackVersion: null } }),
    );
    expect((await diff(prod, staging)).stdout).toContain('different clusters, prod and staging');
  });

  it('sorts the findings of two reports, saved in any way', async () => {
    const powerShell = (report: unknown) => Buffer.from(`\ufeff${jsonOf(report)}`, 'utf16le') as never;
    expect(await summaryOf(saved(older, yamlOf), saved(newer, powerShell))).toEqual({
      status: 1,
      new: 1,
      worse: 1,
      resolved: 1,
      unchecked: 0,
      lasting: 1,
    });
  });

  it.each([
    ['text', /NEW \(1\)[^]*WORSE \(1\)[^]*was\s+warning[^]*RESOLVED \(1\)[^]*LASTING \(1\)/],
    ['markdown', /^# 1 new · 1 worse · 1 resolved · 1 lasting\n[^]*## Worse \(1\)/],
    ['yaml', /^summary:\n {2}new: 1\n/m],
  ])('prints %s, with one side from stdin', async (format, expected) => {
    expect((await cozy(['doctor', 'diff', saved(older), '-', '-o', format], { input: jsonOf(newer) })).stdout).toMatch(
      expected,
    );
  });

  it('fails only for what is new or worse at --fail-on', async () => {
    const paths = [saved(older), saved(reportOn(at('same', 'warning'), at('fresh', 'info')))];
    const runs = await Promise.all([diff(...paths), diff(...paths, '--fail-on', 'info')]);
    expect(runs.map(({ status }) => status)).toEqual([0, 1]);
  });

  it('resolves nothing from a dump that does not hold the namespace', async () => {
    const before = saved(reportOf([release('tenant-a/web', failing('no', 9))]));
    expect(await summaryOf(before, dumpFile([release('tenant-b/web')]))).toMatchObject({
      status: 3,
      resolved: 0,
      unchecked: 1,
    });
    expect(await summaryOf(before, dumpFile([release('tenant-a/web')]), '--assume-complete')).toMatchObject({
      status: 0,
      resolved: 1,
    });
  });

  it('finds no change between a bundle and itself', async () => {
    const bundle = join(ROOT, 'test/fixtures/bundle-v1.tar.gz');
    const { lasting, ...changes } = await summaryOf(bundle, bundle);
    expect(changes).toEqual({ status: 0, new: 0, worse: 0, resolved: 0, unchecked: 0 });
    expect(lasting).toBeGreaterThan(1);
  });

  it.each([
    ['not a report of schema version 1', jsonOf({ ...older, schemaVersion: 2 })],
    ['"findings" is missing or damaged', jsonOf({ ...older, findings: [{ id: 1 }] })],
    ['it is empty', ''],
  ])('refuses a side: %s', async (cause, content) => {
    expect(await diff(saved(older), scratchFile('new.json', content))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
    });
  });
});
