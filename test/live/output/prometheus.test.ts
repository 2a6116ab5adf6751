import fc from 'fast-check';
import { expect, it } from 'vitest';
import { renderPrometheus } from '../../../src/output/prometheus.js';
import { hostileText, report, reportSaying, SEEDED } from '../../support/builders/report.js';
import { start } from '../../support/cli.js';

it('writes metrics that pass promtool', async () => {
  for (const one of [
    report(),
    reportSaying('"\\\n}'),
    ...fc.sample(hostileText, { ...SEEDED, numRuns: 5 }).map(reportSaying),
  ]) {
    const checked = await start('promtool', ['check', 'metrics'], { input: renderPrometheus(one) }).finished;
    expect(checked).toMatchObject({ status: 0, stderr: '' });
  }
});
