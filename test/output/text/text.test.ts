import { describe, expect, it } from 'vitest';
import { PLAIN } from '../../../src/output/options.js';
import { renderText } from '../../../src/output/text/index.js';
import { HelmRelease } from '../../../src/resources/kinds/helm-release.js';
import { loopingVm, vmDefinition } from '../../support/builders/vms.js';
import { cozystack } from '../../support/builders/workloads.js';
import { commandsOf, reportOf } from '../../support/diagnose.js';

const fleetOf = (length) =>
  reportOf([
    cozystack('1.6.1'),
    vmDefinition(),
    ...Array.from({ length }, (_, i) => loopingVm(`tenant-t${i}/web`).all).flat(),
  ]);
const fleet = fleetOf(135);
const linesOf = (report, options = {}) =>
  renderText(report, { ...PLAIN, ...options })
    .trimEnd()
    .split('\n');

describe('the terminal report', () => {
  it('tells 135 loops in no more lines than 10', () => {
    expect(linesOf(fleet).length).toBeLessThanOrEqual(linesOf(fleetOf(10)).length);
  });

  it('keeps prose within the width, and commands whole', () => {
    const commands = commandsOf(fleet.incidents[0]);
    const lines = linesOf(fleet, { width: 60 });
    expect(lines.map((line) => line.trim())).toEqual(expect.arrayContaining(commands));
    expect(lines.filter((line) => line.length > 60 && !commands.includes(line.trim()))).toEqual([]);
  });

  it('lists every member with --verbose', () => {
    expect(
      linesOf(fleet, { verbose: true }).filter((line) => /^ {2}tenant-t\d+ +vm-instance-web/.test(line)),
    ).toHaveLength(135);
  });

  it('says the same with and without colour', () => {
    // eslint-disable-next-line no-control-regex
    expect(linesOf(fleet, { color: true }).map((line) => line.replace(/\u001b\[\d+m/g, ''))).toEqual(linesOf(fleet));
  });

  it('never calls a cluster healthy that it could not read', () => {
    expect(linesOf(reportOf([])).at(-1)).toBe('✔ No faults found');
    expect(linesOf(reportOf([], { unreadable: [HelmRelease] })).at(-1)).toMatch(
      /^\? No faults in what could be checked · \d+ not checked$/,
    );
  });
});
