import { describe, expect, it } from 'vitest';
import { brief, reportOf } from '../diagnose.js';
import { fleet } from './index.js';

describe('the fleet', () => {
  it('raises no alarm when no release loops', () => {
    const report = reportOf(fleet(5, 0));
    expect(report.findings.map(brief)).toEqual([]);
    expect(report.notChecked).toEqual([]);
  });

  it('reads as one incident when 135 releases loop', () => {
    const objects = fleet(57);
    const report = reportOf(objects);
    expect(objects).toHaveLength(3158);
    expect(JSON.stringify(objects)).not.toMatch(/HEX<|template-|-template/i);
    expect(report.findings.filter(({ check }) => check === 'release-loop')).toHaveLength(135);
    expect(report.incidents.filter(({ severity }) => severity !== 'info').map(({ title }) => title)).toHaveLength(1);
  });
});
