import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../src/support/time.js';
import { brief, commandsOf, reportOf, said } from '../support/diagnose.js';
import { phasesOf } from '../support/recordings.js';

/** The report on one phase, as of some minutes after its capture. */
function replay(name, phase, minutes = 0) {
  const [{ objects, time }] = phasesOf(`operators/${name}`).filter((one) => one.phase === phase);
  return reportOf(objects, { origin: { time: time + minutes * MINUTE } });
}

const alarmsOf = ({ findings }) => findings.filter(({ severity }) => severity !== 'info').map(brief);
const findingOn = ({ findings }, name) => findings.find(({ resource }) => resource.name === name);
const stepsOf = ({ remediation }) => remediation.map(({ description }) => description).join('\n');

const VERDICTS: [string, string, number, string[], number][] = [
  ['vm', 'first boot', 0, ['warning vm-address-pin-pending vm-instance-web'], 1],
  ['vm', 'looping', 0, ['warning release-timeout vm-instance-web', 'warning vm-generation-lag vm-instance-web'], 1],
  ['vm', 'fixed', 60, [], 0],
  ['vm', 'edited after the fix', 60, [], 0],
  ['vm', 'undone', 0, ['warning vm-generation-lag vm-instance-web'], 1],
  ['vm', 'api restarted', 60, [], 0],
  ['quota', 'quota refuses', 0, ['warning quota-exceeded tenant-quota'], 1],
  ['quota', 'quota raised', 60, [], 0],
  ['postgres', 'healthy', 60, [], 0],
  ['postgres', 'disk full', 0, ['critical postgres-unhealthy postgres-orders'], 1],
  ['postgres', 'grown', 60, [], 0],
  ['postgres', 'fenced', 11, ['critical postgres-unhealthy postgres-orders'], 1],
  ['postgres', 'fence lifted, backup fails', 0, ['warning postgres-backup-failing postgres-orders'], 1],
  ['postgres', 'hibernated', 60, [], 0],
  ['certificates', 'issued', 60, [], 0],
  ['certificates', 'failing', 0, [], 0],
  [
    'certificates',
    'failing',
    16,
    [
      'warning certificate-not-ready blocked',
      'warning certificate-not-ready lost',
      'warning certificate-not-ready shop',
      'warning certificate-not-ready waits',
      'warning certificate-not-ready www',
      'warning issuer-unhealthy ca',
      'warning issuer-unhealthy offline',
    ],
    5,
  ],
  ['certificates', 'mended', 60, [], 0],
  ['mariadb', 'healthy', 60, [], 0],
  ['mariadb', 'operator cannot log in', 11, ['warning mariadb-account-unhealthy mariadb-shop-app'], 1],
  [
    'mariadb',
    'backup and grant fail',
    11,
    [
      'warning mariadb-account-unhealthy typo',
      'warning mariadb-backup-unhealthy backup-nightly',
      'warning pods-failing backup-nightly',
    ],
    2,
  ],
  ['velero', 'healthy', 60, [], 0],
  [
    'velero',
    'store lost',
    16,
    ['warning backup-store-unavailable default', 'warning postgres-backup-failing nightly-2'],
    1,
  ],
  ['velero', 'store back', 60, [], 0],
  ['velero', 'restore and schedule refused', 16, ['warning backup-overdue typo', 'warning restore-failing rescue'], 2],
];

it.each(VERDICTS)('judges %s in the phase "%s", after %i minutes', (name, phase, minutes, alarms, incidents) => {
  const report = replay(name, phase, minutes);
  expect(alarmsOf(report).sort()).toEqual(alarms);
  expect(report.incidents.filter(({ severity }) => severity !== 'info')).toHaveLength(incidents);
});

describe('a VM under virt-controller', () => {
  it('is one incident from its first boot to its loop, and again after an undo', () => {
    const phases = ['first boot', 'looping', 'undone'];
    expect(new Set(phases.map((phase) => replay('vm', phase).incidents[0].id)).size).toBe(1);
  });

  it('has both causes of its lag named', () => {
    const lag = replay('vm', 'looping').findings.find(({ check }) => check === 'vm-generation-lag');
    expect(lag?.columns?.Cause).toBe('address pin, chart label');
  });

  it('is not called fixed while the old cozystack-api serves, and gets no second restart', () => {
    expect(replay('vm', 'api never restarts').findings.map(said).join()).toContain("will turn Helm's wait back on");
    const commands = replay('vm', 'edited through the old api').incidents.flatMap(commandsOf).join('\n');
    expect(commands).toContain('rollout status deployment/cozystack-api');
    expect(commands).not.toContain('rollout restart');
  });
});

it("reads the bytes that the Tenant's chart writes into a quota, and raises the Tenant", () => {
  const finding = findingOn(replay('quota', 'quota refuses'), 'tenant-quota');
  expect(finding.evidence).toContain('requests.memory now: 10Gi used of 16Gi.');
  expect(commandsOf(finding).join()).toContain(
    `patch tenants.apps.cozystack.io shop --type=merge -p '{"spec":{"resourceQuotas":{"memory":"22Gi"}}}'`,
  );
});

describe('Postgres', () => {
  const changesIn = (phase) =>
    commandsOf(replay('postgres', phase).incidents[0]).filter((one) => one.includes('patch'));

  it('gets a larger claim on a full disk, and then a larger application', () => {
    expect(changesIn('disk full')).toEqual([
      expect.stringMatching(/persistentvolumeclaim postgres-orders-1 .*"1Gi"/),
      expect.stringMatching(/postgreses.apps.cozystack.io orders .*"1Gi"/),
    ]);
  });

  it('gets the size that its application already asks for, which the operator has not applied', () => {
    expect(changesIn('full again, application raised')).toEqual([
      expect.stringMatching(/persistentvolumeclaim postgres-orders-1 .*"2Gi"/),
    ]);
  });

  it('is not sent to correct a backup store that it does not have', () => {
    const [incident] = replay('postgres', 'fence lifted, backup fails').incidents;
    expect(stepsOf(incident)).toContain('Give Postgres tenant-shop/postgres-orders a backup store');
  });
});

it.each([
  ['blocked', 'only names that its ACME server will sign'],
  ['www', "reaches the ingress of the solver's class"],
  ['lost', 'Create or repair the issuer'],
])("advises on cert-manager's words about certificate %s", (name, advice) => {
  expect(stepsOf(findingOn(replay('certificates', 'failing', 16), name))).toContain(advice);
});
