import { describe, expect, it } from 'vitest';
import { APIService, KafkaTopic, MutatingWebhookConfiguration } from '../../../src/resources/kinds/cluster.js';
import { Namespace, ResourceQuota } from '../../../src/resources/kinds/core.js';
import {
  claimIn,
  cordoned,
  crashing,
  creating,
  deleting,
  instanceOn,
  mounting,
  onNode,
  readyNode,
  refused,
  served,
  silentNode,
  unready,
} from '../../support/builders/cluster.js';
import { condition, conditions, object, patched } from '../../support/builders/object.js';
import { failing, release } from '../../support/builders/releases.js';
import { pod, warningEvent } from '../../support/builders/workloads.js';
import { reportOf } from '../../support/diagnose.js';
import fc from 'fast-check';
import { CLUSTER_CHECKS } from '../../../src/checks/cluster/index.js';

const service = { namespace: 'cozy-system', name: 'api' };
const SHORT = 'exceeded quota: tenant-quota, requested: pods=1, used: pods=1, limited: pods=1';
const mounter = pod('tenant-a/mounter', creating('1h'), mounting('bound'));
const unwired = pod('tenant-a/unwired', creating('1h'));
const everyFault = [
  readyNode('node-1', cordoned('1h')),
  silentNode('node-3'),
  instanceOn('node-1', 'tenant-a/vm', { status: { evacuationNodeName: 'node-1' } }),
  ...served('cozy-system/api', [crashing('1h'), patched(unready('1h'), onNode('node-3'))]),
  object(APIService, 'v1.apps.cozystack.io', { spec: { service } }, conditions(condition('Available', 'False'))),
  object(MutatingWebhookConfiguration, 'lineage', { webhooks: [{ name: 'lineage', clientConfig: { service } }] }),
  release('tenant-a/db', failing('failed calling webhook "lineage": EOF'), {
    status: { phaseReason: SHORT, v1beta2: { conditions: [{ message: SHORT }] } },
  }),
  object(ResourceQuota, 'tenant-a/tenant-quota', { status: { hard: { pods: 1 }, used: { pods: 1 } } }),
  ...refused('tenant-a/web', SHORT),
  claimIn('Pending', 'tenant-a/pending'),
  claimIn('Bound', 'tenant-a/bound'),
  mounter,
  warningEvent(mounter, 'FailedMount', 'bad superblock'),
  unwired,
  warningEvent(unwired, 'FailedCreatePodSandBox', 'no address'),
  object(Namespace, 'tenant-b', deleting('1h')),
  object(KafkaTopic, 'tenant-b/topic', deleting('1h', 'strimzi.io/topic-operator')),
];

const pathsIn = (value): string[][] =>
  typeof value === 'object' && value
    ? Object.entries(value).flatMap(([key, inner]) => [[key], ...pathsIn(inner).map((path) => [key, ...path])])
    : [];

describe('the checks of the cluster beneath', () => {
  it('all fire on the cluster that is damaged below', () => {
    const fired = new Set(reportOf(everyFault, { checks: CLUSTER_CHECKS }).findings.map(({ check }) => check));
    expect([...fired].sort()).toEqual(CLUSTER_CHECKS.map(({ id }) => id).sort());
  });

  it('survive missing, null and wrongly typed fields, and form no cycle of causes', () => {
    const paths = pathsIn(everyFault).filter(([, field]) => field && field !== 'apiVersion');
    const damage = fc.tuple(
      fc.constantFrom(...paths),
      fc.constantFrom(undefined, null, 7, '', 'x', true, [], [null], {}),
    );
    const survives = (damages) => {
      const objects = structuredClone(everyFault);
      for (const [path, value] of damages) {
        const holder = path.slice(0, -1).reduce((at, key) => at?.[key], objects);
        if (typeof holder === 'object' && holder) holder[path.at(-1)] = structuredClone(value);
      }
      const { findings } = reportOf(objects, { checks: CLUSTER_CHECKS });
      const explained = new Set();
      for (let left = findings.length; left > 0; left--)
        for (const { id, causedBy } of findings) if (causedBy.every((cause) => explained.has(cause))) explained.add(id);
      expect(explained.size).toBe(findings.length);
    };
    fc.assert(fc.property(fc.array(damage, { minLength: 10, maxLength: 40 }), survives), { seed: 6, numRuns: 40 });
  });
});
