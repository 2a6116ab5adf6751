import { describe, expect, it } from 'vitest';
import { diagnose } from '../../src/diagnosis/diagnose.js';
import { deleteObject } from '../../src/remedies/changes.js';
import { showLog } from '../../src/remedies/reads.js';
import { step } from '../../src/remedies/step.js';
import { Node } from '../../src/resources/kinds/node.js';
import { refOf } from '../../src/resources/object.js';
import { logKey } from '../../src/snapshot/evidence-requests.js';
import { ago, condition, conditions, object } from '../support/builders/object.js';
import { pod } from '../support/builders/workloads.js';
import { askingCheck, crashingPod } from '../support/crashing.js';
import { findingOf, findingsOf, reportOf, snapshotOf } from '../support/diagnose.js';

function ordered(objects, check = askingCheck()) {
  const checks = [check];
  return diagnose(snapshotOf(objects, { checks }), { checks }).logOrders.map(({ targets }) => targets.map(logKey));
}

const storm = Array.from({ length: 1000 }, (_, n) => crashingPod(`a/web-${n}`));
const operator = (name: string, nodeName: string) =>
  pod(`system/${name}`, { metadata: { labels: { app: 'op' } }, spec: { nodeName } });
const askingOperator = (node?: string) =>
  askingCheck((subject) => ({
    logs: [{ of: 'controller', namespace: 'system', labels: 'app=op', node, about: refOf(subject) }],
  }));

describe('the logs that are asked for', () => {
  it.each([
    ['a healthy pod', [pod('a/web')]],
    ['a container that never ran', [crashingPod('a/web', { restartCount: 0, lastState: {} })]],
    ["a VM's console", [crashingPod('a/vm', { name: 'guest-console-log' })]],
    ['a silent node', [crashingPod('a/web'), object(Node, 'node-1', conditions(condition('Ready', 'Unknown', '1h')))]],
  ])('are none for %s', (_, objects) => expect(ordered(objects)).toEqual([]));

  it('are none for advice, but some for an early fault', () => {
    const on = (verdict: object) =>
      ordered(
        [crashingPod('a/web')],
        askingCheck(() => verdict),
      );
    expect(on({ severity: 'info' })).toEqual([]);
    expect(on({ since: ago('1m'), grace: 300_000 })).toEqual([['a/web/main.previous', 'a/web/main']]);
  });

  it('are one sample for an incident', () => {
    const group = { key: 'all', describe: () => ({ title: 'All fail.', remedy: [] }) };
    expect(
      ordered(
        storm,
        askingCheck(() => ({ group })),
      ),
    ).toHaveLength(1);
  });

  it('are bounded, the worst first, and each kind of fault before any twice', () => {
    const check = askingCheck(({ metadata }) => (metadata.name === 'web-999' ? { severity: 'critical' } : {}));
    const keys = ordered([...storm, crashingPod('z/db', { name: 'postgres' })], check);
    expect(keys.slice(0, 2).map(([, current]) => current)).toEqual(['a/web-999/main', 'z/db/postgres']);
    expect(keys.flat()).toHaveLength(48);
  });

  it("are a controller's once for all objects, or the agent's on the node", () => {
    const objects = [...storm, operator('op-1', 'node-1'), operator('op-2', 'node-2')];
    expect(ordered(objects, askingOperator())).toEqual([['system/op-1/main', 'system/op-2/main']]);
    expect(ordered(objects, askingOperator('node-2'))).toEqual([['system/op-2/main']]);
  });
});

describe('a finding', () => {
  const stepsOf = ({ remediation }) => remediation.map(({ description }) => description);

  it('quotes the scrubbed lines near its top, once for both runs, and leaves reading for last', () => {
    const log = 'INFO starting\nERROR cannot log in with DB_PASS=hunter22\nFATAL giving up\n';
    const finding = findingOf(askingCheck(), [crashingPod('a/web')], {
      logs: { 'a/web/main': log, 'a/web/main.previous': log },
    });
    expect(finding.evidence).toEqual([
      'First.',
      'Log of web/main (previous run): ERROR cannot log in with DB_PASS=[redacted]',
      'Log: FATAL giving up',
      'Second.',
    ]);
    expect(stepsOf(finding)).toEqual(['Mend it.', 'Read the log.']);
  });

  it('does not ask to read the log of a pod that its cure deletes', () => {
    const check = askingCheck((subject) => ({
      remedy: [step('Read the log.', showLog(subject)), step('Delete it.', deleteObject(subject))],
    }));
    const logs = { 'a/web/main': 'ERROR stuck\n' };
    expect(stepsOf(findingOf(check, [crashingPod('a/web')], { logs }))).toEqual(['Delete it.']);
  });

  it('says so where the log shows no error, and keeps its steps', () => {
    const killed = crashingPod('a/web', { lastState: { terminated: { exitCode: 137 } } });
    const finding = findingOf(askingCheck(), [killed], { logs: { 'a/web/main': 'loading the index\n' } });
    expect(finding.evidence.at(-1)).toBe('Log of web/main (no error, last line): loading the index');
    expect(stepsOf(finding)).toEqual(['Read the log.', 'Mend it.']);
  });

  it("gets only its own lines of a controller's log, and one from before the fault only for want of another", () => {
    const line = (age: string, text: string) => `${ago(age).replace('Z', '.000000000Z')} ERROR ${text}\n`;
    const log = [
      line('2d', 'a/web-0 is unknown'),
      line('20m', 'a/web-1 has no address'),
      line('20m', 'a/web-2 is full'),
      line('1m', 'a/web-1 has no disk'),
    ].join('');
    const check = askingOperator();
    const dated = {
      ...check,
      examine: (...given) => check.examine(...given) && { ...check.examine(...given), since: ago('9m') },
    };
    const findings = findingsOf(dated, [...storm.slice(0, 3), operator('op', 'node-1')], {
      logs: { 'system/op/main': log },
    });
    expect(findings.map(({ evidence }) => evidence[1])).toEqual([
      'Second.',
      'Log of op/main: ERROR a/web-1 has no disk',
      'Log of op/main (before this began): ERROR a/web-2 is full',
    ]);
  });

  it('leaves one note for refused logs, and no gap', () => {
    const logs = Object.fromEntries([0, 1, 2, 3].map((n) => [`a/web-${n}/main`, new Error('forbidden')]));
    const { notes, notChecked } = reportOf(storm.slice(0, 4), { checks: [askingCheck()], logs });
    expect(notes).toContain('Could not read the log of a/web-0, a/web-1 and 2 more: forbidden.');
    expect(notChecked).toEqual([]);
  });
});
