import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { annotationsIn } from '../../../src/delivery/destinations/alert-annotations.js';
import { track } from '../../../src/delivery/track.js';
import { HOUR, SECOND } from '../../../src/support/time.js';
import { hostileText, reportSaying, SEEDED, step } from '../../support/builders/report.js';
import { doctor } from '../../support/scheduled.js';

const LOOP = { a: 'critical loop web' };

describe('labels', () => {
  test('name the check, the tenant and whose move it is, and show the check and object in Alerta', async () => {
    const { run, alerts } = await doctor();
    await run({ '93a1d06dd6ca': 'critical loop web, critical loop db' }, { each: { move: 'tenant' } });
    expect(alerts.accepted[0][0].labels).toEqual({
      alertname: 'CozyDoctorIncident',
      cluster: 'prod',
      incident: '93a1d06dd6ca',
      severity: 'critical',
      check: 'loop',
      tenant: 'tenant-a',
      move: 'tenant',
      service: 'cozy-doctor',
      event: 'loop',
      exported_instance: "Thing tenant-a/web and 1 more (prod, 93a1d0, critical, tenant-a, tenant's move)",
    });
  });

  test.each([
    ['another check takes over', {}, { a: 'critical timeout db' }, {}],
    ["it becomes the tenant's move", {}, LOOP, { move: 'tenant' }],
    ['one of its tenants is left', { tenants: ['tenant-a', 'tenant-b'] }, LOOP, {}],
  ])('stay when %s', async (_, before, sketch, after) => {
    const { run, alerts } = await doctor();
    await run(LOOP, { each: before });
    await run(sketch, { each: after });
    expect(alerts.accepted[1].map(({ labels }) => labels)).toEqual([alerts.accepted[0][0].labels]);
  });

  test.each([
    ["it becomes the operator's move", { move: 'tenant' }, { move: 'operator' }],
    ['it spreads to another tenant', {}, { tenants: ['tenant-a', 'tenant-b'] }],
  ])('are replaced once when %s, under another name in Alerta', async (_, before, after) => {
    const { run, alerts, lastAlerts } = await doctor();
    await run(LOOP, { each: before });
    await run(LOOP, { each: after });
    expect(lastAlerts()).toEqual(['a critical ended', 'a critical firing']);
    const [old, fresh] = alerts.accepted[1].map(({ labels }) => labels);
    expect(fresh.exported_instance).not.toBe(old.exported_instance);
    await run(LOOP, { each: before });
    expect(alerts.accepted[2].map(({ labels }) => labels)).toEqual([fresh]);
  });

  test("of an older release stay until the alert's end, and its outbox is sent", async () => {
    const { run, alerts, store, lastAlerts, told } = await doctor();
    store.text = readFileSync(new URL('../../fixtures/state-v1-alerts.json', import.meta.url), 'utf8');
    const [{ labels }] = JSON.parse(store.text).alerts;
    const id = labels.incident;
    await run({ [id]: 'warning loop web' });
    expect(lastAlerts()).toEqual([`${id} warning firing`]);
    await run({}, { more: { checks: ['loop', 'release-suspended'] } });
    expect(lastAlerts()).toEqual([`${id} warning ended`]);
    expect(alerts.accepted.flat().map((alert) => alert.labels)).toEqual([labels, labels]);
    expect(told()).toEqual([`new ${id}`, `resolved ${id}`]);
  });
});

test.each([
  [3 * SECOND, 1],
  [-3 * SECOND, 1],
  [3 * HOUR, 2],
  [-3 * HOUR, 2],
])('with our clock %i ms ahead, alerts end and last by the clock of Alertmanager', async (ahead, posts) => {
  const { run, alerts } = await doctor();
  await run(LOOP);
  alerts.answer = (response) => response.setHeader('date', new Date(Date.now() - ahead).toUTCString()) && 200;
  const theirs = Date.now() - ahead;
  await run({ b: 'critical loop db' });
  const [ended, firing] = alerts.accepted.at(-1);
  expect(Date.parse(ended.endsAt)).toBeLessThan(theirs);
  expect(Date.parse(ended.startsAt)).toBeLessThanOrEqual(Date.parse(ended.endsAt));
  expect((Date.parse(firing.endsAt) - theirs) / HOUR).toBeCloseTo(1, 1);
  expect(alerts.accepted).toHaveLength(1 + posts);
});

describe('annotations', () => {
  const annotationsOf = async (each) => {
    const { run, alerts } = await doctor();
    await run(LOOP, { each, setting: { target: { context: 'eu' } } });
    return alerts.accepted[0][0].annotations;
  };

  test('give the commands, and comment out what needs a decision', async () => {
    const patch = `kubectl patch pod a -p '{"spec":{"a":true}}'`;
    const remediation = [step('safe', patch), step('destructive', 'kubectl delete pvc a'), step('safe', 'ssh <node>')];
    expect(await annotationsOf({ remediation, fixCommand: 'cozy doctor fix a --context eu' })).toMatchObject({
      description: 'critical loop web\nDetails: cozy doctor show a --context eu\nFix: cozy doctor fix a --context eu',
      remediation: [
        ...['# 1. (safe) Do it.', patch],
        ...['# 2. (destructive) Do it.', '# kubectl delete pvc a'],
        ...['# 3. (safe) Do it.', '# ssh ‹node›'],
      ].join('\n'),
    });
  });

  test('hold no format field of Python, and end the steps before a command that does', async () => {
    const remediation = [step('safe', 'kubectl get pod a'), step('safe', "kubectl get pod '{cluster:9}'")];
    expect(await annotationsOf({ title: '{cluster} <b>`', remediation })).toMatchObject({
      summary: "❴cluster❵ ‹b›'",
      remediation: '# 1. (safe) Do it.\nkubectl get pod a\n# cozy doctor show gives 1 more step.',
    });
  });

  test('keep a command whose JSONPath Python cannot read', async () => {
    const read = "kubectl get pods -o 'jsonpath={range .items[*]}{.metadata.name}{end}'";
    expect((await annotationsOf({ remediation: [step('safe', read)] })).remediation).toContain(read);
  });

  test('never open a tag, leave a code block or add a line to paste', () => {
    const isInert = (text) => {
      const report = reportSaying(text);
      for (const annotations of track([], report).incidents.map(annotationsIn({ report }))) {
        expect(Object.values(annotations).join('\n')).not.toMatch(/<[a-z/!?]/i);
        expect(annotations.description).not.toMatch(/[`{]/);
        expect(annotations.remediation).toMatch(/^((#|kubectl get pod ).*(\n|$))*$/);
      }
    };
    fc.assert(fc.property(hostileText, isInert), SEEDED);
  });
});
