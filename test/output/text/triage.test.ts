import { describe, expect, it } from 'vitest';
import { PLAIN } from '../../../src/output/options.js';
import { renderText } from '../../../src/output/text/index.js';
import { crashing, deployed, silentNode } from '../../support/builders/cluster.js';
import { labels } from '../../support/builders/object.js';
import { failing, release } from '../../support/builders/releases.js';
import { finding, incident, report } from '../../support/builders/report.js';
import { loopingVm } from '../../support/builders/vms.js';
import { reportOf } from '../../support/diagnose.js';

const textOf = (given, options = {}) => renderText(given, { ...PLAIN, ...options }).trimEnd();
const lastScreen = (given) => textOf(given).split('\n').slice(-23);
const crashLoop = (path, code) => deployed(path, [crashing('2h', { exitCode: code })]);

const busy = reportOf([
  ...Array.from({ length: 35 }, (_, at) => crashLoop(`tenant-t${at}/web${at}`, at + 1)).flat(),
  ...crashLoop('cozy-keycloak/keycloak', 1),
  ...['a', 'b', 'c'].flatMap((name) => loopingVm(`tenant-${name}/vm`).all),
  silentNode('cp-1', '30m', labels({ 'node-role.kubernetes.io/control-plane': '' })),
  release('tenant-z/db', failing('boom', 1)),
]);

describe('the order of incidents', () => {
  it('goes by harm, and has each kind of fault once before any twice', () => {
    expect(busy.incidents.slice(0, 5).map(({ roots }) => roots[0])).toEqual([
      'node-not-ready:Node/cp-1',
      'pods-failing:Deployment.apps/cozy-keycloak/keycloak',
      'pods-failing:Deployment.apps/tenant-t0/web0',
      expect.stringMatching(/^vm-generation-lag/),
      'pods-failing:Deployment.apps/tenant-t1/web1',
    ]);
  });
});

describe('the triage list', () => {
  it('fits the last screen, where a warning is not crowded out by critical incidents that are all alike', () => {
    const screen = lastScreen(busy);
    expect(screen).toContain('38 critical · 1 warning · 0 not checked');
    expect(screen).toContainEqual(expect.stringMatching(/^✖ [0-9a-f]{6} Node cp-1 .* platform +30m$/));
    expect(screen).toContainEqual(expect.stringMatching(/^▲ .* tenant-z\b/));
    expect(screen).toContain('… 22 more with --verbose: pods-failing (22)');
    expect(screen.slice(-20).filter((line) => line.length > 80)).toEqual([]);
  });

  it('leaves only the worst to be told in full, unless asked', () => {
    const inFull = (options) => textOf(busy, options).match(/^ {2}Fix:$/gm).length;
    expect([inFull(), inFull({ verbose: true })]).toEqual([3, 39]);
  });

  it('has no tick beside an early fault', () => {
    const young = incident([finding('node-down', 'a', { severity: 'info', early: true })], { early: true });
    expect(textOf(report([young]))).toMatch(/• EARLY[^✔]*\n1 early fault · 0 not checked[^✔]*$/);
  });
});

it('leaves the fix of a single incident on the screen, after its notes and symptoms', () => {
  const { incidents, ...rest } = reportOf(loopingVm('tenant-a/vm').all);
  const screen = lastScreen({ ...rest, incidents, incident: incidents[0].id, notes: ['A standing limit.'] });
  expect(screen.at(-5)).toMatch(/^ {2}To apply it: cozy doctor fix /);
});
