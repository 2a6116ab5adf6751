import { describe, expect, it } from 'vitest';
import { podsFailing } from '../../../src/checks/pods/pods-failing.js';
import { crashing, deployed, mounting, unready } from '../../support/builders/cluster.js';
import { ago, created, patched } from '../../support/builders/object.js';
import { warningEvent } from '../../support/builders/workloads.js';
import { findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const WEB = 'tenant-a/web';

/** A Ready pod of that age, whose last run lasted from `began` to `ended`, and whose present one began at `runs`. */
const restarted = (restartCount, age, [began, ended, runs = ended], exit = {}) =>
  patched(created(age), {
    status: {
      containerStatuses: [
        {
          name: 'main',
          ready: true,
          restartCount,
          state: { running: { startedAt: ago(runs) } },
          lastState: { terminated: { exitCode: 1, startedAt: ago(began), finishedAt: ago(ended), ...exit } },
        },
      ],
    },
  });

describe('a container that is ready at this instant', () => {
  it.each([
    ['a loop that ended an hour ago', restarted(200, '1d', ['61m', '1h'])],
    ['a loop of last week, and one crash today', restarted(200, '9d', ['7d', '2m'])],
    ['a restart every few days', restarted(12, '60d', ['2h', '1m'])],
    ['a reboot of its node', restarted(40, '2d', ['30m', '1m'], { exitCode: 255, reason: 'Unknown' })],
    ['a program that ends well by design', restarted(400, '4d', ['15m', '1m'], { exitCode: 0 })],
    ['a start that took four tries', restarted(4, '6m', ['4m10s', '4m'])],
    ['one crash', restarted(1, '2m', ['1m', '20s'])],
  ])('is quiet after %s', (_, patch) => {
    expect(findingsOf(podsFailing, deployed(WEB, [patch]))).toEqual([]);
  });

  it.each([
    ['every quarter of an hour', restarted(430, '4d', ['25m', '12m']), /430 times in 4d/],
    ['out of memory every five hours', restarted(14, '3d', ['9h', '4h'], { reason: 'OOMKilled' }), /OOMKilled/],
    ['after a long back-off', restarted(8, '30d', ['6m', '5m20s', '20s']), /8 times/],
  ])('is reported when it restarts %s', (_, patch, words) => {
    const finding = findingOf(podsFailing, deployed(WEB, [patch]));
    expect(finding).toMatchObject({ severity: 'warning', summary: expect.stringContaining('keeps restarting') });
    expect(said(finding)).toMatch(words);
  });

  it('is early while it has only just come up after several tries', () => {
    expect(findingOf(podsFailing, deployed(WEB, [restarted(4, '3m', ['50s', '40s', '10s'])])).early).toBe(true);
  });

  it('keeps one incident through every phase of a loop', () => {
    const phases = [
      crashing('1h'),
      restarted(33, '3h', ['6m', '5m20s', '20s']),
      patched(crashing('1m'), created('1m')),
    ];
    const ids = phases.map((patch) => reportOf(deployed(WEB, [patch]), { checks: [podsFailing] }).incidents[0].id);
    expect(new Set(ids).size).toBe(1);
  });
});

describe('probes', () => {
  const REFUSED = 'dial tcp 192.0.2.1:80: connect: connection refused';
  const probed = (probes) => ({
    spec: { containers: [{ name: 'main', ports: [{ name: 'web', containerPort: 80 }], ...probes }] },
  });
  const http = (port) => ({ httpGet: { port } });
  const killed = (exit = {}) => crashing('1h', { exitCode: 143, startedAt: ago('90s'), ...exit });

  function withFailures(patches, ...events) {
    const objects = deployed(WEB, [patched({}, ...patches)]);
    const made = events.map(([message, since = '1m', more = {}]) =>
      patched(warningEvent(objects[2], 'Unhealthy', message, since), { count: 9 }, more),
    );
    return [...objects, ...made];
  }

  it.each([
    [/no answer on port 81, and the container declares only 80/, { livenessProbe: http(81) }, REFUSED],
    [
      /speaks HTTP to port 80, which answers in another protocol \(the readiness probe uses gRPC\)/,
      { livenessProbe: http('web'), readinessProbe: { grpc: { port: 80 } } },
      'malformed HTTP response',
    ],
    [/stops it too soon, 35s after it starts/, { livenessProbe: { ...http(80), initialDelaySeconds: 5 } }, REFUSED],
    [/stops it too soon/, { livenessProbe: http(8081), readinessProbe: http(8081) }, REFUSED],
    [/liveness probe fails/, { livenessProbe: http(80) }, 'HTTP probe failed with statuscode: 500'],
    [/liveness probe fails/, { livenessProbe: http(80), startupProbe: http(80) }, REFUSED],
  ])('says of a kill: %s', (words, probes, message) => {
    const objects = withFailures([killed(), probed(probes)], [`Liveness probe failed: ${message}`]);
    expect(findingOf(podsFailing, objects).summary).toMatch(words);
  });

  it.each([
    ['ends by itself before the probe could stop it', { exitCode: 1, startedAt: ago('63s') }, '1m', {}],
    ['is killed for memory', { reason: 'OOMKilled', exitCode: 137 }, '1m', {}],
    ['last failed the probe long before', {}, '40m', {}],
    ['is not the one that failed it', {}, '1m', { involvedObject: { fieldPath: 'spec.containers{sidecar}' } }],
  ])('blames no probe when the container %s', (_, exit, since, more) => {
    const event = [`Liveness probe failed: ${REFUSED}`, since, more];
    const objects = withFailures([killed(exit), probed({ livenessProbe: http(80) })], event);
    expect(findingOf(podsFailing, objects).summary).not.toContain('probe');
  });

  it.each([
    [80, []],
    [81, [true]],
  ])('tells a slow start from a wrong readiness probe after two minutes: port %i', (port, early) => {
    const objects = withFailures(
      [unready('2m'), probed({ readinessProbe: http(port) })],
      [`Readiness probe failed: ${REFUSED}`],
    );
    expect(findingsOf(podsFailing, objects).map((finding) => finding.early)).toEqual(early);
  });

  it.each([
    ['1h', [{ risk: 'destructive', effect: 'manual', onlyIf: expect.stringContaining('never held data') }]],
    ['9d', []],
  ])('suspects a broken first boot only in a pod that was never ready: %s old', (age, steps) => {
    const objects = withFailures(
      [killed({ exitCode: 0 }), created(age), mounting('data'), probed({ startupProbe: {} })],
      ['Startup probe failed: bad catalogue'],
      ["Startup probe failed: Can't connect to the socket", '58m'],
    );
    const finding = findingOf(podsFailing, objects);
    expect(said(finding)).toMatch(/startup probe stops it.*bad catalogue.*At first/s);
    expect(finding.remediation.filter(({ description }) => /fresh volume/.test(description))).toMatchObject(steps);
  });
});
