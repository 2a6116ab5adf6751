import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, it } from 'vitest';
import { planText } from '../../../src/commands/fix/plan-text.js';
import { remediationOf } from '../../../src/diagnosis/remediation.js';
import { ClusterObjects } from '../../../src/fix/cluster-objects.js';
import { Journal } from '../../../src/fix/journal.js';
import { planJobs } from '../../../src/fix/plan.js';
import { objectionOfFlags, runJob } from '../../../src/fix/run-job.js';
import { jobFor } from '../../../src/fix/treatment.js';
import { undoOf } from '../../../src/fix/undo.js';
import { PLAIN } from '../../../src/output/options.js';
import * as change from '../../../src/remedies/changes.js';
import { OUT_OF_SERVICE } from '../../../src/remedies/risk.js';
import { step } from '../../../src/remedies/step.js';
import { untilRolledOut } from '../../../src/remedies/waits.js';
import { LiveCluster } from '../../../src/sources/live/index.js';
import { scratch } from '../../support/cli.js';
import { kubeconfig, reset, store } from '../support/cluster.js';

const ref = (apiVersion, kind, name, namespace?) => ({ apiVersion, kind, name, namespace });
const [API, POD, NODE] = [
  ref('apps/v1', 'Deployment', 'api', 'default'),
  ref('v1', 'Pod', 'web', 'default'),
  ref('v1', 'Node', 'n1'),
];
const PATHS = {
  Deployment: '/apis/apps/v1/namespaces/default/deployments',
  Pod: '/api/v1/namespaces/default/pods',
  Node: '/api/v1/nodes',
};
const FENCE = { key: OUT_OF_SERVICE, value: 'nodeshutdown', effect: 'NoExecute' };
const PLACE = { cluster: 'test', server: 'test' };
const podSpec = { containers: [{ name: 'a', image: 'a' }] };

const read = async ({ kind, name }) => (await store.api('GET', `${PATHS[kind]}/${name}`)).body;
const meddle = ({ kind, name }, patch, part = '') => store.api('PATCH', `${PATHS[kind]}/${name}${part}`, patch);
async function create({ apiVersion, kind, name }, spec) {
  const { status, body } = await store.api('POST', PATHS[kind], { apiVersion, kind, metadata: { name }, spec });
  expect(status, body.message).toBe(201);
}

beforeEach(async () => {
  await reset();
  const labels = { app: 'api' };
  await store.api('POST', '/api/v1/namespaces/default/serviceaccounts', { metadata: { name: 'default' } });
  await create(API, {
    replicas: 1,
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: podSpec },
  });
  await create(POD, podSpec);
  await create(NODE, {});
});

/** Plans the steps as one incident's. `run` takes them, by default as a person who agrees to all. */
async function treat(steps) {
  const objects = new ClusterObjects((await LiveCluster.open({ kubeconfig: kubeconfig() })).client());
  const path = join(scratch(), 'journal');
  const incident = { id: 'abc', title: 'A fault.', findings: [], remediation: remediationOf(steps, {}) };
  const diagnosis = { report: { findings: [], ignored: [] }, steps: new Map([['abc', steps]]) };
  const patient = {
    snapshot: { find: () => undefined },
    diagnosis,
    isIgnored: () => false,
    stamp: '2026-01-01T00:00:00Z',
  };
  const runner =
    (job) =>
    async (objectTo = () => undefined) => {
      const journal = await Journal.open(path, PLACE);
      const attendant = { objectTo, progress: (_, work) => work(), tell() {} };
      const results = await runJob({ objects, journal, attendant, patience: 1 }, job).finally(() => journal.close());
      return results.map(({ state, why }) => (why ? `${state}: ${why}` : state));
    };
  const [job] = await planJobs(objects, [jobFor(incident, patient)]);
  const undo = async () => {
    const { job: back, remains } = await undoOf(objects, (await Journal.open(path, PLACE)).entries);
    const [planned] = await planJobs(objects, [back]);
    return { remains, risks: back.tasks.map(({ risk }) => risk), results: await runner(planned)() };
  };
  return { job, path, undo, run: runner(job) };
}

const EVERY_CHANGE = [
  step('Label.', change.label(API, { a: 'b' })),
  step(
    'Patch.',
    change.jsonPatch(API, [{ op: 'replace', path: '/spec/template/spec/containers/0/image', value: 'b' }]),
  ),
  step('Scale.', change.scale(API, { from: 1, to: 3 })),
  step('Restart.', change.restart(API)),
  step('Fence.', change.addTaint(NODE, FENCE)),
  step('Delete.', change.deleteObject(POD)),
];

describe('a plan', () => {
  it('is tried by the server, and stores nothing', async () => {
    const before = await Promise.all([API, POD, NODE].map(read));
    const { job, path } = await treat([...EVERY_CHANGE, step('Break.', change.label(POD, { a: 'not valid!' }))]);
    expect(job.tasks.map(({ edits }) => edits[0].refusal)).toEqual([
      ...EVERY_CHANGE.map(() => undefined),
      expect.stringContaining('Invalid value'),
    ]);
    expect(await Promise.all([API, POD, NODE].map(read))).toEqual(before);
    expect(existsSync(path)).toBe(false);
  });

  it('sends the apps API no dry run, which it would store', async () => {
    const sent = [];
    const objects = new ClusterObjects({ text: async (request) => sent.push(request), json: async () => ({}) });
    const app = ref('apps.cozystack.io/v1alpha1', 'Postgres', 'db', 'a');
    await objects.patch(app, { metadata: {} }, { spec: { size: '20Gi' } }, { dryRun: true });
    await objects.delete(app, { metadata: {} }, { dryRun: true });
    expect(sent).toEqual([]);
  });
});

it('shows and journals no credential, not even one that the server quotes', async () => {
  const env = [{ name: 'DB_PASSWORD', value: 'PLANTED-1' }];
  const containers = [{ name: 'a', image: 'a', env, args: ['PLANTED-2'] }];
  await meddle(API, { spec: { template: { spec: { containers } } } });
  const list = '/spec/template/spec/containers/0';
  const { job, path, run, undo } = await treat([
    step('Add.', change.jsonPatch(API, [{ op: 'add', path: `${list}/env/-`, value: { name: 'A', value: 'b' } }])),
    step('Break.', change.label(API, { a: 'PLANTED-2 !' })),
  ]);
  const plan = planText({ ...PLACE, jobs: [job], untreatable: [], remains: [] }, PLAIN);
  const results = await run();
  expect(results).toEqual(['done', expect.stringContaining('Invalid value: "[redacted] !"')]);
  expect(plan).toMatch(/env: changes; not shown.*\n +This cannot be undone/);
  expect(plan + readFileSync(path, 'utf8')).not.toContain('PLANTED-1');
  expect((await undo()).remains).toEqual([expect.stringContaining('it held a credential')]);
  expect((await read(API)).spec.template.spec.containers[0].env).toEqual([...env, { name: 'A', value: 'b' }]);
});

describe('applying', () => {
  it('makes every kind of change, and an undo puts back all that can be', async () => {
    const [api, node] = await Promise.all([API, NODE].map(read));
    const { run, undo } = await treat(EVERY_CHANGE);
    expect(await run()).toEqual(EVERY_CHANGE.map(() => 'done'));
    expect(await read(API)).toMatchObject({ metadata: { labels: { a: 'b' } }, spec: { replicas: 3 } });
    expect((await read(NODE)).spec.taints).toContainEqual(FENCE);
    expect((await read(POD)).code).toBe(404);

    const { remains, results } = await undo();
    expect(results).toEqual(['done', 'done', 'done', 'done']);
    expect(remains).toEqual(['Pod default/web: it was deleted.', expect.stringContaining('its pods were replaced')]);
    const back = await read(API);
    delete back.spec.template.metadata.annotations;
    expect([back.spec, back.metadata.labels, (await read(NODE)).spec]).toEqual([api.spec, undefined, node.spec]);
    expect((await undo()).results).toEqual([]);
  });

  it('leaves a field that someone has changed since', async () => {
    const { run, undo } = await treat([step('Label.', change.label(POD, { a: 'ours', b: 'ours' }))]);
    await run();
    await meddle(POD, { metadata: { labels: { a: 'theirs' } } });
    expect((await undo()).remains).toEqual(['Pod default/web: metadata.labels.a stays, as it has been changed since.']);
    expect((await read(POD)).metadata.labels).toEqual({ a: 'theirs' });
  });

  it('rates fencing a node again as destructive', async () => {
    await meddle(NODE, { spec: { taints: [FENCE] } });
    const { run, undo } = await treat([step('Lift.', change.removeTaint(NODE, FENCE))]);
    await run();
    expect((await undo()).risks).toEqual(['destructive']);
  });

  it('goes on past a change that does not matter, and stops at one that does', async () => {
    const labelling = (key) => step('Label.', change.label(POD, { [key]: 'ours' }));
    const { run } = await treat(['a', 'b', 'c'].map(labelling));
    await meddle(POD, { metadata: { labels: { b: 'theirs' } } });
    expect(await run()).toEqual([
      'done',
      'failed: Pod default/web: metadata.labels.b was changed after the plan was made',
      'left: it follows step 2',
    ]);
    expect((await read(POD)).metadata.labels).toEqual({ a: 'ours', b: 'theirs' });
  });

  it('fences no node that has come back', async () => {
    const { run } = await treat([step('Fence.', change.addTaint(NODE, FENCE))]);
    await meddle(NODE, { status: { conditions: [{ type: 'Ready', status: 'True' }] } }, '/status');
    expect(await run()).toEqual([expect.stringContaining('it has become Ready')]);
  });

  it('deletes no pod that has taken the name of the one in the plan', async () => {
    const { run } = await treat([step('Delete.', change.deleteObject(POD))]);
    await store.api('DELETE', `${PATHS.Pod}/web`);
    await create(POD, podSpec);
    await run();
    expect((await read(POD)).kind).toBe('Pod');
  });

  it('does not build on a rollout that never ends', async () => {
    const steps = [step('Restart.', change.restart(API)), step('Wait.', untilRolledOut(API)), EVERY_CHANGE[0]];
    expect(await (await treat(steps)).run()).toEqual([
      'done',
      expect.stringMatching(/^failed/),
      'left: it follows step 2',
    ]);
  });

  it.each([
    [false, ['done', 'left', 'left', 'left', 'left']],
    [true, ['done', 'done', 'left', 'left', 'left']],
  ])('unattended (disruptive: %s) takes nothing with a condition, and nothing destructive', async (allows, states) => {
    const alone = { standsAlone: true };
    const { run } = await treat([
      step('Label.', change.label(POD, { a: 'b' })),
      step('Restart.', change.restart(API)),
      step('Label.', change.label(POD, { c: 'd' }), { ...alone, onlyIf: 'so' }),
      step('Fence.', change.addTaint(NODE, FENCE), alone),
      step('Label.', change.label(POD, { e: 'f' })),
    ]);
    expect((await run((task) => objectionOfFlags(task, allows))).map((one) => one.split(':')[0])).toEqual(states);
  });
});
