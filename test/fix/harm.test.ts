import { describe, expect, it } from 'vitest';
import { merged } from '../../src/fix/fields.js';
import { objectAfter } from '../../src/fix/outcome-of.js';
import { planJobs } from '../../src/fix/plan.js';
import { runJob } from '../../src/fix/run-job.js';
import { undoOf } from '../../src/fix/undo.js';
import { deleteObject, mergePatch } from '../../src/remedies/changes.js';

/** A server that holds one object, and a journal in memory. */
function clusterWith(kind, body = {}) {
  const target = { apiVersion: 'v1', kind, name: 'a' };
  const world = { target, object: { kind, ...body, metadata: { name: 'a', uid: 'u', ...body.metadata } }, entries: [] };
  const objects = {
    get: async () => world.object,
    patch: async (_, __, patch, { dryRun }) => void (dryRun || (world.object = merged(world.object, patch))),
    delete: async (_, __, { dryRun }) => void (dryRun || (world.object = undefined)),
  };
  const journal = { begin: async (entry) => (world.entries.push(entry), async () => undefined) };
  const jobOf = (change) => {
    const wanted = change.type === 'delete' ? undefined : (object) => objectAfter(change, object, '');
    return { incident: 'abc', tasks: [{ description: 'Do it.', risk: 'disruptive', edits: [{ target, wanted }] }] };
  };
  return Object.assign(world, {
    plan: (...changes) => planJobs(objects, changes.map(jobOf)),
    undo: () => undoOf(objects, world.entries),
    async run(job, objection?) {
      const attendant = { objectTo: async () => objection, progress: (_, work) => work(), tell() {} };
      return (await runJob({ objects, journal, attendant }, job))[0];
    },
  });
}

it('deletes no claim that has been bound since the plan', async () => {
  const cluster = clusterWith('PersistentVolumeClaim', { status: { phase: 'Pending' } });
  const [job] = await cluster.plan(deleteObject(cluster.target));
  cluster.object = merged(cluster.object, { status: { phase: 'Bound' } });
  expect(await cluster.run(job)).toMatchObject({ state: 'failed', why: expect.stringContaining('phase') });
  expect(cluster.object).toBeDefined();
});

describe('a change that two incidents ask for', () => {
  it.each([
    ['is made by the second if the first left it', 'no', 1],
    ['is made once', undefined, 0],
  ])('%s', async (_, objection, changed) => {
    const cluster = clusterWith('Deployment');
    const change = mergePatch(cluster.target, { spec: { paused: false } });
    const [first, second] = await cluster.plan(change, change);
    await cluster.run(first, objection);
    expect(await cluster.run(second)).toMatchObject({ state: 'done', changed });
    expect(cluster.object.spec).toEqual({ paused: false });
  });
});

describe('an undo', () => {
  async function undoAfter(kind, before, patch) {
    const cluster = clusterWith(kind, before);
    await cluster.run((await cluster.plan(mergePatch(cluster.target, patch)))[0]);
    const { job, remains } = await cluster.undo();
    return { undone: job.tasks.length, remains: remains.length };
  }

  it.each([
    ['Tenant', { spec: { etcd: false } }, { spec: { etcd: true } }],
    ['Tenant', {}, { spec: { monitoring: true } }],
    ['Postgres', { spec: { size: '10Gi' } }, { spec: { size: '20Gi' } }],
    ['Harbor', {}, { spec: { database: { size: '20Gi' } } }],
    ['PersistentVolumeClaim', {}, { spec: { resources: { requests: { storage: '20Gi' } } } }],
    ['PersistentVolume', { spec: { claimRef: { uid: 'old' } } }, { spec: { claimRef: { uid: 'new' } } }],
    ['KafkaNodePool', { metadata: { ownerReferences: [{ name: 'b' }] } }, { metadata: { ownerReferences: null } }],
  ])('leaves what would cost data or cannot work: %s %j %j', async (kind, before, patch) => {
    expect(await undoAfter(kind, before, patch)).toEqual({ undone: 0, remains: 1 });
  });

  it("puts back a tenant's storage quota", async () => {
    const quota = (storage) => ({ spec: { resourceQuotas: { storage } } });
    expect(await undoAfter('Tenant', quota('1Gi'), quota('2Gi'))).toEqual({ undone: 1, remains: 0 });
  });
});
