import { describe, expect, it } from 'vitest';
import { fleetExitStatus, sharedIncidents } from '../../src/diagnosis/fleet.js';
import { finding, incident, report, reportWith } from '../support/builders/report.js';

const named = (...reports) =>
  reports.map((one, index) => ({ context: `c${index}`, ...(one ? { report: one } : { error: 'Down.' }) }));
const placesOf = (...reports) =>
  sharedIncidents(named(...reports)).map(({ incidents }) => incidents.map(({ context }) => context).join());
const alone = (id, ...args: Parameters<typeof finding>) => report([incident([finding(...args)], { id })]);
const known = { evidence: ['Known cause: a bug of the chart.'] };

describe('shared incidents', () => {
  it.each([
    ['one id', alone('1', 'release-loop', 'tenant-a/x'), alone('1', 'release-loop', 'tenant-b/y'), ['c0,c2']],
    ['one platform object', alone('1', 'release-loop', 'cozy-a/x'), alone('2', 'release-loop', 'cozy-a/x'), ['c0,c2']],
    [
      'one known cause',
      alone('1', 'pods-failing', 'tenant-a/x', known),
      alone('2', 'pods-failing', 'tenant-b/y', known),
      ['c0,c2'],
    ],
    ['only a check', alone('1', 'pods-failing', 'tenant-a/x'), alone('2', 'pods-failing', 'tenant-b/y'), []],
    ['only an object', alone('1', 'release-loop', 'cozy-a/x'), alone('2', 'release-suspended', 'cozy-a/x'), []],
  ])('with %s in common', (_, first, second, places) => {
    expect(placesOf(first, undefined, second)).toEqual(places);
  });

  it('take more than one cluster', () => {
    expect(
      placesOf(
        reportWith(finding('pods-failing', 'tenant-a/x', known), finding('pods-failing', 'tenant-b/y', known)),
        report(),
      ),
    ).toEqual([]);
  });

  it('are named after their worst, and come worst first, then the most widespread', () => {
    const [pair, trio] = [finding('release-loop', 'cozy-a/pair'), finding('release-loop', 'cozy-a/trio')];
    const mild = finding('release-loop', 'cozy-a/bad');
    const grave = { ...mild, severity: 'critical', summary: 'Grave.' } as const;
    const shared = sharedIncidents(
      named(reportWith(pair, trio, mild), reportWith(pair, trio, grave), reportWith(trio)),
    );
    expect(shared.map(({ title }) => title)).toEqual(['Grave.', trio.summary, pair.summary]);
  });
});

describe("a fleet's exit status", () => {
  const warned = reportWith(finding('release-loop', 'tenant-a/x'));
  const gapped = report([], { notChecked: [{ check: 'node-down', reason: 'forbidden' }] });

  it.each([
    [0, 'all healthy', [report(), report()], 'warning'],
    [0, 'findings below the threshold', [report(), warned], 'critical'],
    [1, 'findings beside a dead cluster and a gap', [undefined, gapped, warned], 'warning'],
    [3, 'a dead cluster', [report(), undefined], 'warning'],
    [3, 'a gap', [report(), gapped], 'warning'],
    [2, 'none read', [undefined, undefined], 'warning'],
  ] as const)('is %i with %s', (status, _, reports, failOn) => {
    expect(fleetExitStatus({ schemaVersion: 1, clusters: named(...reports), shared: [] }, failOn)).toBe(status);
  });
});
