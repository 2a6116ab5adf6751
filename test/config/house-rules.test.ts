import { Ajv } from 'ajv';
import { dump } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { resourceUnhealthy } from '../../src/checks/applications/resource-unhealthy.js';
import { ALL_CHECKS } from '../../src/checks/index.js';
import { readConfig } from '../../src/config/index.js';
import { configSchema } from '../../src/config/schema.js';
import { selectChecks } from '../../src/diagnosis/select-checks.js';
import { configured } from '../../src/diagnosis/settings.js';
import { condition, conditions, created, object, renderedBy } from '../support/builders/object.js';
import { release } from '../support/builders/releases.js';
import { deployment } from '../support/builders/workloads.js';
import { scratchFile } from '../support/cli.js';
import { brief, reportOf, said, snapshotOf } from '../support/diagnose.js';

const Queue = { apiVersion: 'example.org/v1', kind: 'Queue' };
const RULE = {
  name: 'queue',
  ...Queue,
  resting: 'spec.?paused.orValue(false)',
  failed: 'status.depth > spec.limits.depth + 1',
  current: "status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')",
  detail: "'Its depth is ' + string(status.depth) + '.'",
  message: 'Orders pile up.',
  runbook: 'https://wiki.example.org/queues',
};
const fitsSchema = new Ajv({ allowUnionTypes: true }).compile(configSchema(ALL_CHECKS));
const read = (config) => readConfig(scratchFile('doctor.yaml', dump(config, { skipInvalid: true })));
const queue = (depth, ready, since, ...patches) =>
  object(
    Queue,
    'tenant-a/q',
    { spec: { limits: { depth: 10 } }, status: { depth } },
    conditions(condition('Ready', ready, since)),
    ...patches,
  );

async function report(objects, config = {}, offered = []) {
  const settings = await read({ rules: [RULE], ...config });
  return reportOf(objects, { checks: configured(offered, settings), settings });
}

describe('a house rule', () => {
  it.each([
    ['a current object', queue(11, 'True', '1h'), []],
    ['a resting one', queue(99, 'True', '1h', { spec: { paused: true } }), []],
    ['one at work', queue(0, 'False', '20m'), []],
    ['a new one without a status', object(Queue, 'tenant-a/q', created('1m')), []],
    ['an old one without a status', object(Queue, 'tenant-a/q'), ['warning house-queue q']],
    ['one that is never current', queue(0, 'False', '1h'), ['warning house-queue q']],
    ['one that has just failed', queue(12, 'False', '1m'), ['info house-queue q']],
  ])('judges %s', async (_, subject, expected) => {
    expect((await report([subject])).findings.map(brief)).toEqual(expected);
  });

  it('gives its message, its detail and its runbook', async () => {
    const [finding] = (await report([queue(12, 'True', '1h')])).findings;
    expect(said(finding)).toMatch(/breaks the house rule queue: Orders pile up\.\n[^]*Its depth is 12\./);
    expect(finding.remediation[0].description).toContain(RULE.runbook);
  });

  it('is not checked, rather than passed, where it cannot be evaluated', async () => {
    const { notChecked } = await report([queue(undefined, 'True', '1h')]);
    expect(notChecked).toMatchObject([{ check: 'house-queue', reason: expect.stringContaining('No such key: depth') }]);
  });

  it('keeps only the parts of a spec that it names', async () => {
    const { rules } = await read({ rules: [RULE] });
    const subject = queue(0, 'True', '1h', { spec: { login: 'a', limits: { dsn: 'b' } } });
    expect(snapshotOf([subject], { checks: rules }).objects[0].spec).toEqual({ limits: { depth: 10 } });
  });

  it('takes its kind over from the conventions', async () => {
    const stalled = queue(0, 'True', '1h', renderedBy(release('tenant-a/r')));
    stalled.status.conditions.push(condition('Stalled', 'True'));
    expect((await report([stalled], {}, [resourceUnhealthy])).findings).toEqual([]);
  });

  it('judges a kind that the product knows', async () => {
    const rule = {
      name: 'pairs',
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      failed: 'spec.replicas < 2',
      message: 'Alone.',
    };
    expect((await report([deployment('tenant-a/web')], { rules: [rule] })).findings.map(brief)).toEqual([
      'warning house-pairs web',
    ]);
  });

  it('can be selected, tuned and re-rated like any check', async () => {
    const config = { thresholds: { 'house-queue': { grace: '30s' } }, severities: { 'house-queue': 'critical' } };
    const severityAfter = async (since) => (await report([queue(12, 'False', since)], config)).findings[0].severity;
    expect([await severityAfter('10s'), await severityAfter('1m')]).toEqual(['info', 'critical']);
    expect(fitsSchema({ rules: [RULE], ...config })).toBe(true);
    expect(selectChecks(configured([], await read({ rules: [RULE] })), ['house-queue'])).toHaveLength(1);
  });

  it.each([
    [{ failed: 'status.depth >' }, 'rules[0].failed is not valid CEL'],
    [{ failed: 'staus.depth > 1' }, 'Unknown variable: staus'],
    [{ failed: '1 + 1' }, 'failed gives int, not bool'],
    [{ failed: undefined, current: undefined }, 'would never report anything'],
    [{ message: undefined }, 'rules[0] has no message'],
    [{ faild: 'true' }, 'unknown key "faild"'],
    [{ runbook: 'wiki/queues' }, 'must be an http or https address'],
    [{ apiVersion: 'v1', kind: 'Secret' }, 'which the doctor does not list'],
    [{ apiVersion: 'v1', kind: 'ConfigMap' }, 'which the doctor does not list'],
    [{ apiVersion: 'apps.cozystack.io/v1alpha1' }, 'which the doctor does not list'],
    [
      { apiVersion: 'apps/v1', kind: 'Deployment', resting: undefined },
      'reads spec.limits.depth, which the doctor does not keep',
    ],
  ])('is refused with %j', async (fields, words) => {
    await expect(read({ rules: [{ ...RULE, ...fields }] })).rejects.toThrow(words);
  });

  it('is refused under a name that is taken', async () => {
    await expect(read({ rules: [RULE, { ...RULE }] })).rejects.toThrow('rules has two rules named queue');
  });
});
