import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { gauge, renderGauges, renderPrometheus } from '../../src/output/prometheus.js';
import { printable } from '../../src/support/words.js';
import {
  finding,
  hostileText,
  incident,
  many,
  report,
  reportSaying,
  reportWith,
  SEEDED,
} from '../support/builders/report.js';

const samplesOf = (text: string) => text.split('\n').filter((line) => line && !line.startsWith('#'));
const seriesOf = (text: string) => samplesOf(text).map((line) => line.slice(0, line.lastIndexOf(' ')));

describe('the prometheus format', () => {
  it('counts incidents, findings, gaps and those affected', () => {
    const root = finding('node-down', 'n1', { severity: 'critical' });
    const symptoms = many(2, (at) => finding('release-loop', `tenant-a/db${at}`, { causes: [root] }));
    const notice = finding('release-loop', 'tenant-b/db', { severity: 'info' });
    const notChecked = [{ check: 'node-down', reason: 'forbidden' }];
    const text = renderPrometheus(report([incident([root, ...symptoms]), incident([notice])], { notChecked }));
    expect(samplesOf(text)).toEqual(
      expect.arrayContaining([
        'cozy_doctor_info{cluster="prod",cozystack_version="1.6.1"} 1',
        'cozy_doctor_report_timestamp_seconds{cluster="prod"} 1787925600',
        'cozy_doctor_incidents{cluster="prod",severity="critical"} 1',
        'cozy_doctor_incidents{cluster="prod",severity="warning"} 0',
        'cozy_doctor_findings{cluster="prod",check="release-loop",severity="warning"} 2',
        'cozy_doctor_check_incomplete{cluster="prod",check="node-down"} 1',
        'cozy_doctor_check_incomplete{cluster="prod",check="release-loop"} 0',
        'cozy_doctor_affected_tenants{cluster="prod"} 1',
        'cozy_doctor_affected_applications{cluster="prod"} 2',
      ]),
    );
  });

  it('has the same series on a healthy cluster as with 500 findings', () => {
    const broken = reportWith(...many(500, (at) => finding('release-loop', `tenant-${at}/db`)));
    expect(seriesOf(renderPrometheus(broken))).toEqual(seriesOf(renderPrometheus(report())));
  });

  it('writes further gauges under the same prefix and label', () => {
    expect(samplesOf(renderGauges('eu', [gauge('runs', 'Runs.', 3)]))).toEqual(['cozy_doctor_runs{cluster="eu"} 3']);
  });

  it('keeps any cluster name one label value on every series', () => {
    const SAMPLE = /^\w+\{cluster=("(?:[^"\\]|\\["\\])*")(?:,\w+="(?:[^"\\]|\\["\\])*")*\} \d+$/;
    fc.assert(
      fc.property(hostileText, (text) => {
        const names = samplesOf(renderPrometheus(reportSaying(text))).map((line) => SAMPLE.exec(line)?.[1]);
        expect([...new Set(names)]).toEqual([JSON.stringify(printable(text))]);
      }),
      SEEDED,
    );
  });
});
