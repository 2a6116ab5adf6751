import { describe, expect, it } from 'vitest';
import { openbaoSealed } from '../../../src/checks/applications/openbao-sealed.js';
import { StatefulSet } from '../../../src/resources/kinds/workloads.js';
import { ago, condition, conditions, labels, object, ownedBy } from '../../support/builders/object.js';
import { pod, warningEvent } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf } from '../../support/diagnose.js';
import { flagging, linksOf } from '../../support/links.js';

const set = object(StatefulSet, 'tenant-a/vault');
const container = (ready: boolean, state: object = { running: { startedAt: ago('1h') } }) => ({
  status: { containerStatuses: [{ name: 'openbao', ready, state }] },
});
const serving = (index) => pod(`tenant-a/vault-${index}`, ownedBy(set), container(true));
const down = (index, since, ...patches) =>
  pod(
    `tenant-a/vault-${index}`,
    ownedBy(set),
    container(false),
    conditions(condition('Ready', 'False', since)),
    ...patches,
  );
const SEALED = labels({ 'openbao-sealed': 'true', 'openbao-initialized': 'true' });
const NEW = labels({ 'openbao-sealed': 'true', 'openbao-initialized': 'false' });
const probed = (output) => [
  down(0, '1h'),
  warningEvent(down(0, '1h'), 'Unhealthy', `Readiness probe failed: ${output}`),
];

describe('openbao-sealed', () => {
  it.each([
    ['an unsealed server', [serving(0)]],
    ['a server that is starting', [down(0, '1m')]],
    [
      'a crashing server with an old label',
      [down(0, '1h', SEALED, container(false, { waiting: { reason: 'CrashLoopBackOff' } }))],
    ],
    ['a server on a lost node', [down(0, '1h', container(true))]],
    ['a probe that fails for another reason', probed('connection refused')],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(openbaoSealed, [set, ...objects])).toEqual([]);
  });

  it.each([
    ['its label', [down(0, '1h', SEALED)], 'is sealed'],
    ["its probe's output", probed('Key Value\nInitialized true\nSealed true'), 'is sealed'],
    ['its looks', [down(0, '1h')], 'as a sealed server does'],
  ])('knows a sealed server by %s', (_, objects, words) => {
    const finding = findingOf(openbaoSealed, [set, ...objects]);
    expect(finding).toMatchObject({ severity: 'critical', summary: expect.stringContaining(words) });
    expect(commandsOf(finding)).toContain('kubectl -n tenant-a exec -it vault-0 -c openbao -- bao operator unseal');
  });

  it('initializes a new instance once, and never a server that joins a running one', () => {
    const inits = (...pods) =>
      commandsOf(findingOf(openbaoSealed, [set, ...pods])).filter((command) => command.endsWith('init'));
    expect(inits(down(0, '1h', NEW), down(1, '1h', NEW))).toHaveLength(1);
    expect(inits(serving(0), down(1, '1h', NEW))).toEqual([]);
    expect(inits(down(0, '1h', SEALED), down(1, '1h', NEW))).toEqual([]);
  });

  it('only warns while another server serves, and is early at first', () => {
    expect(findingOf(openbaoSealed, [set, serving(0), down(1, '1h', SEALED)]).severity).toBe('warning');
    expect(findingOf(openbaoSealed, [set, down(0, '1m', SEALED)]).early).toBe(true);
  });

  it('explains the unready pods', () => {
    const checks = [openbaoSealed, flagging('pods-failing', StatefulSet, set)];
    expect(linksOf(checks, [set, down(0, '1h', SEALED)])).toEqual(['openbao-sealed > pods-failing']);
  });
});
