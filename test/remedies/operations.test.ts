import { describe, expect, it } from 'vitest';
import { distinctSteps, remediationOf } from '../../src/diagnosis/remediation.js';
import * as change from '../../src/remedies/changes.js';
import { OUT_OF_SERVICE, UNRECOVERABLE } from '../../src/remedies/risk.js';
import { destructive, disruptive, step } from '../../src/remedies/step.js';
import { untilResolved, untilRolledOut } from '../../src/remedies/waits.js';
import { HelmRelease } from '../../src/resources/kinds/helm-release.js';
import { Node } from '../../src/resources/kinds/node.js';
import { PersistentVolumeClaim } from '../../src/resources/kinds/storage.js';
import { Deployment, Pod } from '../../src/resources/kinds/workloads.js';

const [pod, api, node] = [Pod.ref('a', 'web'), Deployment.ref('a', 'api'), Node.ref(undefined, 'n1')];
const release = HelmRelease.ref('a', 'db');
const fence = { key: OUT_OF_SERVICE, value: 'nodeshutdown', effect: 'NoExecute' };
const shown = (operation, setting = {}) => remediationOf([step('Do it.', operation)], setting)[0];

describe('the floor of risk', () => {
  it.each([
    ['safe', 'a setting', change.mergePatch(release, { spec: { upgrade: { disableWait: true } } })],
    ['safe', 'resuming', change.mergePatch(release, { spec: { suspend: false } })],
    ['safe', 'one more replica', change.scale(api, { from: 1, to: 2 })],
    ['safe', 'lifting a taint', change.removeTaint(node, fence)],
    ['safe', 'a mere test of finalizers', change.jsonPatch(pod, [{ op: 'test', path: '/metadata/finalizers/0' }])],
    ['disruptive', 'suspending', change.mergePatch(release, { spec: { suspend: true } })],
    ['disruptive', 'a new template', change.mergePatch(api, { spec: { template: { spec: { hostNetwork: true } } } })],
    ['disruptive', 'failing open', change.jsonPatch(pod, [{ op: 'replace', path: '/webhooks/0/failurePolicy' }])],
    [
      'disruptive',
      'growing a claim',
      change.mergePatch(pod, { spec: { resources: { requests: { storage: '2Gi' } } } }),
    ],
    ['disruptive', 'a restart', change.restart(api)],
    ['disruptive', 'scaling up from zero', change.scale(api, { from: 0, to: 1 })],
    ['disruptive', 'scaling down', change.scale(api, { from: 2, to: 1 })],
    ['disruptive', 'deleting a pod', change.deleteObject(pod)],
    ['destructive', 'deleting a claim', change.deleteObject(PersistentVolumeClaim.ref('a', 'data'))],
    ['destructive', 'fencing a node', change.addTaint(node, fence)],
    ['destructive', 'rebuilding a replica', change.annotate(pod, { [UNRECOVERABLE]: 'true' })],
    ['destructive', 'dropping a finalizer', change.jsonPatch(pod, [{ op: 'remove', path: '/metadata/finalizers/0' }])],
  ])('is %s for %s', (risk, _, operation) => expect(step('Do it.', operation).risk).toBe(risk));

  it('can be raised and not lowered', () => {
    expect(destructive('Do it.', change.restart(api)).risk).toBe('destructive');
    expect(disruptive('Do it.', change.addTaint(node, fence)).risk).toBe('destructive');
  });
});

describe('a step in a report', () => {
  it('is manual while it holds a placeholder, and keeps its risk', () => {
    expect(shown(change.mergePatch(api, { spec: { replicas: '<how many>' } }))).toMatchObject({
      effect: 'manual',
      risk: 'disruptive',
      command: expect.stringContaining('<how many>'),
    });
  });

  it('says its condition in its sentence too', () => {
    const [one] = remediationOf([step('Fence node n1.', undefined, { onlyIf: 'node n1 is off' })], {});
    expect(one).toMatchObject({ description: 'Only if node n1 is off: fence node n1.', onlyIf: 'node n1 is off' });
  });

  it('keeps the worst risk and any condition of the steps that share its command', () => {
    const patch = change.label(pod, { a: 'b' });
    const steps = [
      step('One.', patch),
      disruptive('Two.', patch, { onlyIf: 'so' }),
      step('Again.', patch, { again: true }),
    ];
    expect(distinctSteps(steps)).toMatchObject([
      { description: 'One.', risk: 'disruptive', onlyIf: 'so' },
      { again: true },
    ]);
  });

  it.each([
    [
      change.label([pod, Pod.ref('a', 'two'), Pod.ref('b', 'web')], { a: 'b c', gone: null }),
      "kubectl --context prod -n a label pod web two --overwrite 'a=b c' gone- && kubectl --context prod -n b label pod web --overwrite 'a=b c' gone-",
    ],
    [change.removeTaint(node, fence), `kubectl --context prod taint node n1 ${OUT_OF_SERVICE}:NoExecute-`],
    [untilRolledOut(api), 'kubectl --context prod -n a rollout status deployment/api --timeout=5m'],
    [untilResolved(15), 'cozy doctor --incident 93a1d06dd6ca --config=my.yaml --wait 15m --context prod'],
    [change.deleteObject(Pod.ref('a', '--all')), undefined],
  ])('has the command of its operation: %#', (operation, command) => {
    const setting = { target: { context: 'prod' }, incident: '93a1d06dd6ca', config: 'my.yaml' };
    expect(shown(operation, setting).command).toBe(command);
  });

  it('leaves ignored objects out, whether it names its targets or selects them', () => {
    const labelling = (count) =>
      change.selectedBy(
        change.label(
          Array.from({ length: count }, (_, at) => HelmRelease.ref('a', `r${at}`)),
          { a: 'b' },
        ),
        { labels: 'kind=vm' },
      );
    const spared = [HelmRelease.ref('a', 'r0')];
    expect(shown(labelling(2), { spared }).command).toBe('kubectl -n a label helmrelease r1 --overwrite a=b');
    expect(shown(labelling(9), { spared }).command).toContain(
      `awk '$1"/"$2!="a/r0" {print "-n",$1,$2}' | xargs -r -L1 kubectl patch helmrelease --type=merge -p '{"metadata":{"labels":{"a":"b"}}}'`,
    );
  });
});
