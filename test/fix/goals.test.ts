import { expect, it } from 'vitest';
import { hasReached } from '../../src/fix/goals.js';

const workload = (kind, status) => ({
  kind,
  metadata: { generation: 2 },
  spec: { replicas: 2 },
  status: { observedGeneration: 2, ...status },
});
const ROLLED = { replicas: 2, updatedReplicas: 2, availableReplicas: 2, readyReplicas: 2 };

it.each([
  [true, 'Deployment', ROLLED],
  [false, 'Deployment', { ...ROLLED, observedGeneration: 1 }],
  [false, 'Deployment', { ...ROLLED, observedGeneration: undefined }],
  [false, 'Deployment', { ...ROLLED, replicas: 3 }],
  [false, 'Deployment', { ...ROLLED, availableReplicas: 1 }],
  [true, 'StatefulSet', ROLLED],
  [false, 'StatefulSet', { ...ROLLED, updatedReplicas: 1 }],
  [true, 'DaemonSet', { desiredNumberScheduled: 3, updatedNumberScheduled: 3, numberAvailable: 3 }],
  [false, 'DaemonSet', { desiredNumberScheduled: 3, updatedNumberScheduled: 3, numberAvailable: 2 }],
])('a rollout is over (%s): %s %j', (isOver, kind, status) => {
  expect(hasReached({ is: 'rollout' }, workload(kind, status))).toBe(isOver);
});

it('takes no condition from before the change', () => {
  const ready = (observedGeneration) =>
    workload('A', { conditions: [{ type: 'Ready', status: 'True', observedGeneration }] });
  expect([1, 2].map((seen) => hasReached({ is: 'condition', condition: 'Ready' }, ready(seen)))).toEqual([false, true]);
});

it.each([
  [true, 'cozy.local'],
  [false, 'other'],
])('follows a path through lists and a filter (%s)', (isThere, value) => {
  const env = [
    { name: 'A', value: 'other' },
    { name: 'DNS_BASE', value: 'cozy.local' },
  ];
  const path = '.spec.containers[*].env[?(@.name=="DNS_BASE")].value';
  expect(hasReached({ is: 'field', path, value }, { metadata: {}, spec: { containers: [{}, { env }] } })).toBe(isThere);
});

it('a key may hold escaped dots, as in kubectl', () => {
  const quota = { metadata: {}, status: { hard: { 'requests.nvidia.com/gpu': '2' } } };
  const path = String.raw`.status.hard.requests\.nvidia\.com/gpu`;
  expect(['1', '2'].map((value) => hasReached({ is: 'field', path, value }, quota))).toEqual([false, true]);
});
