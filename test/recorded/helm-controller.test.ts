import { describe, expect, it } from 'vitest';
import { releaseValuesMissing } from '../../src/checks/platform/release-values-missing.js';
import { RELEASE_CHECKS } from '../../src/checks/releases/index.js';
import { VM_CHECKS } from '../../src/checks/vms/index.js';
import { commandsOf, reportOf, said } from '../support/diagnose.js';
import { phasesOf } from '../support/recordings.js';

const checks = [...RELEASE_CHECKS, ...VM_CHECKS, releaseValuesMissing];

// The recorded releases time out after seconds, so the limits that are minutes shrink with them.
const SHORT = {
  'release-blocked': { grace: '40s' },
  'release-unreconciled': { grace: '40s' },
  'release-values-missing': { grace: '40s' },
  'shard-starved': { busyFor: '9s', queuedFor: '23s' },
};

/** The report of each phase of a recording, by the phase's name. */
function replay(name, thresholds = {}) {
  const settings = { thresholds: { ...SHORT, ...thresholds } };
  const reports = phasesOf(`helm-controller/${name}`).map(({ phase, time, objects }) => [
    phase,
    reportOf(objects, { checks, settings, origin: { time } }),
  ]);
  return Object.fromEntries(reports);
}

const loud = (items) => items.filter(({ severity }) => severity !== 'info');
const findingOf = (report, check) => report.findings.find((finding) => finding.check === check);

/** `critical: release-loop vm-generation-lag`, or `quiet`. */
function verdictOf({ incidents, findings }) {
  const ids = [...new Set(loud(findings).map(({ check }) => check))].sort();
  return ids.length > 0 ? `${incidents[0].severity}: ${ids.join(' ')}` : 'quiet';
}

const LAG = 'vm-generation-lag';
const PIN = 'vm-address-pin-pending';
const UNDONE = 'release-loop release-rollback-risk';
const STARVED = `release-unreconciled shard-starved`;

const VERDICTS = {
  retry: {
    'address not pinned yet': `warning: ${PIN}`,
    'first attempt': `warning: ${LAG}`,
    'first timeout, unnamed': `warning: release-timeout ${LAG}`,
    'between attempts': `warning: release-loop ${LAG}`,
    'checking prerequisites': `warning: release-loop ${LAG}`,
    'attempt running': `warning: release-loop ${LAG}`,
    patched: 'warning: release-loop',
    'last attempt': 'warning: release-loop',
    settled: 'quiet',
  },
  rollback: {
    'timed out, unnamed': `critical: ${UNDONE} ${LAG}`,
    'template restored, status behind': `critical: ${UNDONE} ${LAG}`,
    'rolled back': `critical: ${UNDONE} ${PIN}`,
    'attempt running': `critical: ${UNDONE} ${LAG}`,
    'timed out': `critical: ${UNDONE} ${LAG}`,
    patched: `critical: ${UNDONE}`,
    'rolled back once more': `critical: ${UNDONE}`,
    'last attempt': 'warning: release-rollback-risk release-timeout',
    settled: 'quiet',
  },
  halted: { 'first attempt': `warning: ${LAG}`, loop: `warning: release-loop ${LAG}`, settled: 'quiet' },
  'halted-rollback': { stopped: `critical: ${UNDONE} ${LAG}`, 'booted by the rollback': `critical: ${UNDONE} ${PIN}` },
  'rollback-fails': {
    'first timeout': 'warning: release-rollback-risk release-timeout',
    'rollbacks fail': `critical: ${UNDONE}`,
    settled: 'quiet',
  },
  uninstall: {
    'timed out': `critical: ${UNDONE}`,
    uninstalled: `critical: ${UNDONE}`,
    'installing again': `critical: ${UNDONE}`,
    patched: 'warning: release-loop',
    settled: 'quiet',
  },
  early: {
    loop: 'warning: release-loop',
    suspended: 'warning: release-suspended',
    resumed: 'warning: release-loop',
    settled: 'quiet',
  },
  render: { 'first error': 'quiet', 'third error': 'warning: release-failed', settled: 'quiet' },
  hook: {
    'timed out, unnamed': 'warning: release-loop',
    'hook deleted': 'warning: release-loop',
    'hook running': 'warning: release-loop',
    settled: 'quiet',
  },
  stall: {
    stalled: 'critical: release-blocked release-failed',
    'plain reconcile': 'critical: release-blocked release-failed',
    reset: 'warning: release-blocked release-timeout',
    settled: 'quiet',
  },
  churn: {
    'fifth upgrade': 'warning: release-loop',
    upgrading: 'warning: release-loop',
    'sixth upgrade': 'warning: release-loop',
  },
  'churn-remediating': { 'revision 53': 'warning: release-loop' },
  values: { missing: 'critical: release-values-missing', settled: 'quiet' },
  // Its managedFields still hold the time of the edit before.
  'removed-field': { edited: 'warning: release-failed' },
  shard: {
    'first attempts': `critical: release-timeout ${STARVED} ${PIN} ${LAG}`,
    'worker changes hands': `critical: release-timeout ${STARVED} ${PIN} ${LAG}`,
    'new release queued': `critical: release-loop ${STARVED} ${LAG}`,
    'finalizer added': `critical: release-loop ${STARVED} ${LAG}`,
    'new release picked up': `warning: release-loop shard-starved ${LAG}`,
    'controller restarted': `warning: release-loop shard-starved ${LAG}`,
  },
  healthy: { installing: 'quiet', upgrading: 'quiet', settled: 'quiet' },
};

describe('what helm-controller really wrote', () => {
  it.each(Object.entries(VERDICTS))('%s: each phase has its verdict, all in one incident', (name, expected) => {
    const reports = Object.entries(replay(name));
    expect(Object.fromEntries(reports.map(([phase, report]) => [phase, verdictOf(report)]))).toEqual(expected);
    const ids = new Set(reports.flatMap(([, { incidents }]) => loud(incidents).map(({ id }) => id)));
    expect(ids.size).toBe(name === 'healthy' ? 0 : 1);
  });

  it.each([
    ['retry', 'first timeout, unnamed', 'release-timeout', /times out after 30s on VirtualMachine vm-instance-web/],
    ['rollback', 'rolled back', 'release-loop', /on VirtualMachine vm-instance-web and is rolled back/],
    ['hook', 'timed out, unnamed', 'release-loop', /on its hook Job widget-app-migrate/],
    ['stall', 'stalled', 'release-failed', /stopped trying after InstallFailed: it times out after 30s on Deployment/],
    [
      'halted',
      'first attempt',
      LAG,
      /is stopped on purpose, so the running upgrade of its release, or else the next one, will loop/,
    ],
    ['halted-rollback', 'booted by the rollback', PIN, /each rollback boots it again/],
    ['rollback-fails', 'rollbacks fail', 'release-loop', /The rollback fails too/],
    ['uninstall', 'uninstalled', 'release-rollback-risk', /uninstalls each failed install/],
  ])('%s, %s: %s says %s', (name, phase, check, words) => {
    expect(said(findingOf(replay(name)[phase], check))).toMatch(words);
  });

  it('does not take the end of a rollback loop for churn', () => {
    const { settled } = replay('rollback', { 'release-loop': { churnRevision: 10, churnPerDay: 10 } });
    expect(verdictOf(settled)).toBe('quiet');
  });

  it('gives a stalled release a reset, and no patch that would start it before the cause is fixed', () => {
    const commands = commandsOf(replay('stall').stalled.incidents[0]).join('\n');
    expect(commands).toContain('resetAt');
    expect(commands).not.toContain('RetryOnFailure');
  });

  it('knows what removed the objects of a failed install, and that a patch does not save the running one', () => {
    const reports = replay('uninstall');
    const steps = (phase) => reports[phase].incidents[0].remediation.map(({ description }) => description).join('\n');
    expect(steps('uninstalled')).toContain('It is uninstalled between attempts');
    expect(steps('installing again')).toContain('the attempt that is running can still be undone');
  });
});
