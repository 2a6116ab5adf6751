import { describe, expect, it } from 'vitest';
import { storageReplicaFaulty } from '../../../src/checks/storage/storage-replica-faulty.js';
import { lossWithout } from '../../../src/facts/storage/replicas.js';
import { claimIn, mounting } from '../../support/builders/cluster.js';
import { applicationLabels, created } from '../../support/builders/object.js';
import { CORDONED, headsOf, node, silent } from '../../support/builders/services.js';
import { linstorPod, reactor, scraping } from '../../support/builders/storage.js';
import { pod } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const NODES = ['n1', 'n2', 'n3'];
const claim = (...patches) => claimIn('Bound', 'tenant-a/data', applicationLabels('Postgres', 'db'), ...patches);
const cluster = (...n3) => [
  node('n1'),
  node('n2'),
  node('n3', ...n3),
  ...NODES.map((name) => linstorPod('satellite', name)),
];

/** Three replicas, in use on n1. `link` is the state of n3's connections, seen from both ends. */
function drbd(states = {}, link = 'Connected', volumes = ['pvc-1']) {
  const stateOn = (own) => ({
    primary: own === 'n1',
    peers: Object.fromEntries(
      NODES.filter((peer) => peer !== own).map((peer) => [peer, [own, peer].includes('n3') ? link : 'Connected']),
    ),
    ...states[own],
  });
  const answerOf = (own) =>
    states[own] instanceof Error
      ? states[own]
      : reactor(Object.fromEntries(volumes.map((name) => [name, stateOn(own)])));
  return scraping(Object.fromEntries(NODES.map((own) => [own, answerOf(own)])));
}

describe('storage-replica-faulty', () => {
  it.each([
    ['three good replicas', [claim(), ...cluster()], drbd()],
    ['a tie-breaker', [claim(), ...cluster()], drbd({ n3: { client: true } })],
    ['a client that uses the volume', [claim(), ...cluster()], drbd({ n1: { client: true } })],
    ['a new volume', [claim(created('1m')), ...cluster()], drbd({ n2: { disk: 'Inconsistent' } }, 'Connecting')],
    [
      'a pod that has just moved',
      [claim(), ...cluster(), pod('tenant-a/db', mounting('data'), created('20s'))],
      drbd({}, 'Connecting'),
    ],
    ['a planned reboot', [claim(), ...cluster(CORDONED, silent('6m'))], drbd({}, 'Connecting')],
    ['a satellite that refuses', [claim(), ...cluster()], drbd({ n3: new Error('forbidden') })],
    ['a dump without metrics', [claim(), ...cluster()], {}],
  ])('is quiet about %s', (_, objects, options) => {
    expect(findingsOf(storageReplicaFaulty, objects, options)).toEqual([]);
  });

  const inconsistent = { disk: 'Inconsistent' };
  it.each([
    [
      'critical',
      'has no up-to-date replica',
      drbd({ n1: inconsistent, n2: { disk: 'Outdated' }, n3: { client: true } }),
    ],
    ['critical', 'has no quorum on n1', drbd({ n1: { quorum: false, peers: { n2: 'Connecting', n3: 'Connecting' } } })],
    ['warning', 'has lost its disk on n2', drbd({ n2: { disk: 'Diskless' } })],
    ['warning', 'has stopped trying to reach n1 from n3', drbd({ n3: { peers: { n1: 'StandAlone' } } }, 'Connecting')],
    ['warning', 'has no connection from n3 to n1 and n2', drbd({}, 'Connecting')],
    ['info', 'is resyncing to n2, with 3Gi to go', drbd({ n2: inconsistent })],
  ])('is %s when the volume %s', (severity, clause, options) => {
    const finding = findingOf(storageReplicaFaulty, [claim(), ...cluster()], options);
    expect(finding).toMatchObject({
      severity,
      summary: expect.stringContaining(`tenant-a/data (Postgres db) ${clause}`),
    });
    expect(commandsOf(finding).join()).not.toMatch(/discard|lost|delete|invalidate|--force/);
  });

  it('does not call the data lost while a peer is unread', () => {
    const options = drbd({ n1: inconsistent, n2: inconsistent, n3: new Error('forbidden') });
    const finding = findingOf(storageReplicaFaulty, [claim(), ...cluster()], options);
    expect([finding.severity, said(finding)]).toEqual(['info', expect.stringContaining('on n3 was not read')]);
  });

  it('warns against rebooting the last good copy', () => {
    const options = drbd({ n2: { disk: 'Failed' }, n3: { client: true } });
    expect(said(findingOf(storageReplicaFaulty, [claim(), ...cluster()], options))).toContain(
      'n1 has the only up-to-date copy',
    );
  });

  it('gives one incident for the volumes that one node has lost', () => {
    const other = claimIn('Bound', 'tenant-b/data', { spec: { volumeName: 'pvc-2' } });
    const { incidents } = reportOf([claim(), other, ...cluster()], drbd({}, 'Connecting', ['pvc-1', 'pvc-2']));
    expect(incidents).toMatchObject([{ title: '2 DRBD volumes are cut off from their replicas on n3.' }]);
  });

  it('follows a node that is down, and is early while that is', () => {
    const report = (since) => reportOf([claim(), ...cluster(silent(since))], drbd({}, 'Connecting'));
    expect(headsOf(report('1h'))).toEqual(['node-not-ready']);
    expect(report('1h').findings.map(({ check }) => check)).toContain('storage-replica-faulty');
    expect(report('1m').summary).toMatchObject({ critical: 0, warning: 0 });
  });
});

describe('what a volume loses without n1', () => {
  const replicaBeside = (unheard) => (state, index) => ({
    node: NODES[index],
    disk: state === 'client' ? 'Diskless' : state,
    isClient: state === 'client',
    hasQuorum: true,
    peers: unheard.map((node) => ({ node, connection: 'Connected' })),
  });
  it.each([
    [undefined, ['UpToDate', 'UpToDate', 'UpToDate'], []],
    [undefined, ['UpToDate', 'UpToDate', 'client'], []],
    [undefined, ['client', 'UpToDate', 'UpToDate'], []],
    [undefined, ['UpToDate', 'UpToDate'], []],
    ['quorum', ['UpToDate', 'UpToDate', 'Inconsistent'], []],
    ['data', ['UpToDate', 'Inconsistent', 'client'], []],
    ['unknown', ['UpToDate', 'UpToDate'], ['n9']],
  ])('is %s with %j and unread peers %j', (loss, states, unheard) => {
    expect(lossWithout({ name: 'pvc-1', replicas: states.map(replicaBeside(unheard)), unheard } as never, 'n1')).toBe(
      loss,
    );
  });
});
