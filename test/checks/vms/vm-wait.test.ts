import { describe, expect, it } from 'vitest';
import { RELEASE_CHECKS } from '../../../src/checks/releases/index.js';
import { VM_CHECKS } from '../../../src/checks/vms/index.js';
import { vmAddressPinPending } from '../../../src/checks/vms/vm-address-pin-pending.js';
import { vmGenerationLag } from '../../../src/checks/vms/vm-generation-lag.js';
import { ControllerRevision } from '../../../src/resources/kinds/kubevirt.js';
import { Pod } from '../../../src/resources/kinds/workloads.js';
import { ago, annotations, condition, conditions, labels, object, patched } from '../../support/builders/object.js';
import { NO_WAIT, REMEDIATING } from '../../support/builders/releases.js';
import { down, HALTED, loopingVm, PINNED, vmDefinition, vmInstance } from '../../support/builders/vms.js';
import { cozystack, deployment } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf, reportOf, said } from '../../support/diagnose.js';

const checks = [...RELEASE_CHECKS, ...VM_CHECKS];
const web = (options?) => vmInstance('tenant-a/web', options).all;
const looping = (options?) => loopingVm('tenant-a/web', options).all;
const HALTING = { spec: { values: { runStrategy: 'Halted' } } };
const MORE_MEMORY = { spec: { domain: { memory: { guest: '8Gi' } } } };
const RESTART_REQUIRED = conditions(condition('Ready', 'True'), condition('RestartRequired', 'True'));

describe('vm-generation-lag', () => {
  it('points at virt-controller when the status trails', () => {
    const finding = findingOf(vmGenerationLag, web({ changed: {}, vm: { status: { desiredGeneration: 1 } } }));
    expect(commandsOf(finding).join()).toContain('virt-controller');
  });

  it.each([
    ['a VM in sync', web()],
    ['a stopped VM under a Ready release', web(HALTED)],
    ['a VM that no release rendered', looping({ vm: { metadata: { labels: undefined } } })],
    ['a VM that is still starting', looping({ vm: down('Starting', '3m') })],
    ['a VM that is down for another reason', looping({ vm: down('ErrorUnschedulable', '1h') })],
  ])('is quiet for %s', (_, objects) => {
    expect(findingsOf(vmGenerationLag, objects)).toEqual([]);
  });

  it.each([
    ['info', 'its release does not wait', web({ changed: MORE_MEMORY, vm: RESTART_REQUIRED, release: NO_WAIT })],
    [
      'info',
      'its release uses the legacy wait',
      web({ changed: MORE_MEMORY, release: { spec: { waitStrategy: { name: 'legacy' } } } }),
    ],
    ['info', 'Cozystack 1.4 has only that wait', [cozystack('1.4.6'), ...web({ changed: MORE_MEMORY })]],
    ['info', 'only the status trails an edit', web({ changed: {}, vm: { status: { desiredGeneration: 1 } } })],
    ['info', 'the upgrade that halted the VM succeeded', web({ ...HALTED, release: HALTING })],
    ['warning', 'the next upgrade will loop', web({ changed: MORE_MEMORY })],
    ['warning', 'the first upgrade has timed out', looping({ attempts: 1 })],
    ['critical', 'its release loops', looping()],
  ])('is %s when %s', (severity, _, objects) => {
    expect(findingOf(vmGenerationLag, objects).severity).toBe(severity);
  });

  it.each([
    ['address pin', '+ annotation ovn.kubernetes.io/ip_address: 10.244.1.104', {}],
    [
      'chart label',
      '~ label helm.sh/chart: ',
      { changed: { metadata: { labels: { 'helm.sh/chart': 'vm-instance-0.0.0_ffffffffffff' } } } },
    ],
    [
      'KubeVirt annotation',
      'pci-topology-version: v3',
      { changed: annotations({ 'kubevirt.io/pci-topology-version': 'v3' }) },
    ],
    ['live update', '~ spec.domain.memory.guest: 4Gi → 8Gi', { changed: MORE_MEMORY }],
    ['stopped', 'runStrategy Halted', { ...HALTED, changed: undefined }],
    [
      'paused',
      'a user paused it',
      { changed: undefined, vm: down('Paused', '1h', condition('Paused', 'True', '1h', 'PausedByUser')) },
    ],
  ])('names the cause "%s" and advises no reboot', (Cause, fact, options) => {
    const finding = findingOf(vmGenerationLag, looping(options));
    expect(finding.columns.Cause).toBe(Cause);
    expect(said(finding)).toContain(fact);
    expect(commandsOf(finding).join()).not.toMatch(/virtctl|runStrategy/);
  });

  it('says that the next upgrade of a halted VM loops, and how to prevent it', () => {
    const finding = findingOf(vmGenerationLag, web({ ...HALTED, release: HALTING }));
    expect(finding.summary).toContain('the next upgrade of its release will loop');
    expect(commandsOf(finding)[0]).toContain('disableWait');
  });

  it("offers a restart last, as the owner's choice, only with RestartRequired", () => {
    const { remediation } = findingOf(vmGenerationLag, looping({ changed: MORE_MEMORY, vm: RESTART_REQUIRED }));
    expect(remediation.at(-1)).toMatchObject({
      risk: 'disruptive',
      command: 'virtctl restart vm-instance-web -n tenant-a',
    });
  });

  it('shows that cloud-init changed, and not what it holds', () => {
    const init = (userData) => ({ spec: { volumes: [{ name: 'init', cloudInitNoCloud: { userData } }] } });
    const finding = findingOf(
      vmGenerationLag,
      looping({ startedWith: init('password: old-secret'), changed: init('password: new-secret') }),
    );
    expect(said(finding)).toContain('~ spec.volumes[init].cloudInitNoCloud.userData: changed (value hidden)');
    expect(JSON.stringify(finding)).not.toMatch(/-secret|redacted-/);
  });

  it('falls back on the metadata of the instance, and says so', () => {
    expect(said(findingOf(vmGenerationLag, looping(), { unreadable: [ControllerRevision] }))).toMatch(
      /ip_address.*The diff is partial/s,
    );
  });
});

describe('the no-wait fix', () => {
  const api = deployment('cozy-system/cozystack-api');
  const verbs = (...objects) =>
    commandsOf(findingOf(vmGenerationLag, [api, ...objects, ...looping()])).map((line) =>
      /patch|annotate|restart|status|wait /.exec(line)?.[0].trim(),
    );

  it.each([
    ['1.5.4', ['patch', 'wait']],
    ['1.6.1', ['patch', 'annotate', 'restart', 'status', 'patch', 'wait']],
    ['1.7.0', ['patch', 'annotate', 'wait']],
    ['1.9.0', ['patch', 'wait']],
  ])('fits Cozystack %s', (version, expected) => {
    expect(verbs(cozystack(version), vmDefinition())).toEqual(expected);
  });

  it.each([
    ['stuck', condition('Progressing', 'False', '5m', 'ProgressDeadlineExceeded')],
    ['under way', condition('Progressing', 'True', '1m', 'ReplicaSetUpdated')],
  ])('waits for a restart that is %s, and prescribes no other', (_, progress) => {
    const rolling = patched(api, conditions(progress), { status: { replicas: 3, updatedReplicas: 1 } });
    const objects = [rolling, cozystack('1.6.1'), vmDefinition(), ...looping()];
    const commands = commandsOf(findingOf(vmGenerationLag, objects)).join();
    expect(commands).toContain('rollout status');
    expect(commands).not.toContain('rollout restart');
  });

  it.each([
    ['dump', true],
    ['live', false],
  ])('with no cozystack-api in a %s source, restarts it: %s', (source, restarts) => {
    const finding = findingOf(vmGenerationLag, [cozystack('1.6.1'), vmDefinition(), ...looping()], {
      origin: { source },
    });
    expect(commandsOf(finding).join().includes('rollout restart')).toBe(restarts);
  });

  describe('with the annotation already set', () => {
    const key = 'release.cozystack.io/helm-install-disable-wait';
    const managedFields = [{ time: ago('1h'), fieldsV1: { 'f:metadata': { 'f:annotations': { [`f:${key}`]: {} } } } }];
    const annotated = [
      cozystack('1.6.1'),
      vmDefinition(annotations({ [key]: 'true' }), { metadata: { managedFields } }),
    ];
    const server = (age) =>
      object(Pod, 'cozy-system/cozystack-api-1', labels({ app: 'cozystack-api' }), {
        status: { containerStatuses: [{ name: 'cozystack-api', state: { running: { startedAt: ago(age) } } }] },
      });
    const restartIn = (...pods) =>
      findingOf(vmGenerationLag, [api, ...annotated, ...pods, ...looping()]).remediation.find(({ command }) =>
        command?.includes('rollout restart'),
      );

    it('restarts only an API that started before it', () => {
      expect(restartIn(server('10m'))).toBeUndefined();
      expect(restartIn(server('2h'))).toEqual(expect.not.objectContaining({ onlyIf: expect.anything() }));
      expect(restartIn(server('2h')).risk).toBe('disruptive');
    });

    it('leaves the restart to a person when the start is unknown', () => {
      expect(restartIn().onlyIf).toContain('started before');
    });
  });

  it('first patches the releases that wait, and after the restart all that could have been rewritten', () => {
    const others = [
      vmInstance('tenant-b/patched', { release: NO_WAIT }),
      vmInstance('tenant-b/legacy', { release: { spec: { waitStrategy: { name: 'legacy' } } } }),
      loopingVm('tenant-b/db'),
    ];
    const objects = [api, cozystack('1.6.1'), vmDefinition(), ...looping(), ...others.flatMap(({ all }) => all)];
    const [{ remediation }] = reportOf(objects, { checks }).incidents;
    expect(remediation.map(({ operation }) => [operation.type, ...operation.targets.map(({ name }) => name)])).toEqual([
      ['patch', 'vm-instance-web', 'vm-instance-db'],
      ['annotate', 'vm-instance'],
      ['restart', 'cozystack-api'],
      ['wait', 'cozystack-api'],
      ['patch', 'vm-instance-web', 'vm-instance-db', 'vm-instance-patched'],
      ['wait'],
    ]);
  });

  it('does not restart an API that would then crash on an invalid annotation', () => {
    const invalid = vmDefinition(annotations({ 'release.cozystack.io/helm-install-timeout': '10 minutes' }));
    expect(verbs(cozystack('1.6.1'), invalid)).toEqual(['patch', 'wait']);
  });
});

describe('vm-address-pin-pending', () => {
  it.each([
    ['a pinned VM', web()],
    ['a release that does not wait', web({ startedWith: {}, release: NO_WAIT })],
    ['a VM without an address', web({ startedWith: {} }).filter(({ kind }) => kind !== 'IP')],
    ['a VM that lags already', looping()],
    ['a stopped VM', web({ ...HALTED, startedWith: {} })],
  ])('is quiet for %s', (_, objects) => {
    expect(findingsOf(vmAddressPinPending, objects)).toEqual([]);
  });

  it.each([
    ['the template has none', { startedWith: {} }],
    [
      'the template has 10.0.0.9',
      { startedWith: patched(PINNED, annotations({ 'ovn.kubernetes.io/ip_address': '10.0.0.9' })) },
    ],
    [
      'from chart 02e914f4546f to ffffffffffff',
      { release: { status: { lastAttemptedRevision: '0.0.0+ffffffffffff' } } },
    ],
  ])('warns when %s', (fact, options) => {
    const finding = findingOf(vmAddressPinPending, web(options));
    expect([finding.severity, said(finding)]).toEqual(['warning', expect.stringContaining(fact)]);
  });
});

describe('looping VM releases', () => {
  const fleet = (n) => Array.from({ length: n }, (_, i) => loopingVm(`tenant-t${i}/web`).all).flat();
  const only = (objects, options = {}) => {
    const { incidents } = reportOf(objects, { checks, ...options });
    expect(incidents.filter(({ severity }) => severity !== 'info')).toHaveLength(1);
    return incidents[0];
  };

  it('are one incident with one pipeline, however many there are', () => {
    const incident = only(fleet(40));
    expect(incident).toMatchObject({
      id: only(fleet(1)).id,
      title: '40 VM releases loop on a readiness wait that cannot pass',
    });
    expect([incident.findings.length, incident.tenants.length, commandsOf(incident).length]).toEqual([80, 40, 2]);
  });

  it('keep their incident through a rollback cycle and the fix', () => {
    const phases = [
      looping({ release: REMEDIATING }),
      looping({ release: REMEDIATING, changed: undefined }),
      looping({ release: REMEDIATING, changed: undefined, startedWith: PINNED }),
      looping({ release: patched(REMEDIATING, NO_WAIT) }),
    ];
    expect(new Set(phases.map((objects) => `${only(objects).id} ${only(objects).severity}`))).toEqual(
      new Set([`${only(fleet(1)).id} critical`]),
    );
  });

  it('keep their incident and its lasting steps after the patch alone', () => {
    const patchedOnly = ['web', 'db'].flatMap(
      (name) => vmInstance(`tenant-a/${name}`, { changed: MORE_MEMORY, release: NO_WAIT }).all,
    );
    const after = (definition) => reportOf([cozystack('1.6.1'), definition, ...patchedOnly], { checks }).incidents;
    const incident = after(vmDefinition()).find(({ id }) => id === only(fleet(1)).id);
    expect(incident.title).toContain('2 VM releases are patched, but');
    expect(incident.remediation.map(({ operation }) => operation.type).join()).toBe('annotate,restart,wait,patch,wait');
    const annotated = vmDefinition(annotations({ 'release.cozystack.io/helm-install-disable-wait': 'true' }));
    expect(after(annotated).map(({ id }) => id)).not.toContain(incident.id);
  });

  it('are not offered the patch again while their last attempt ends', () => {
    const finding = findingOf(vmGenerationLag, [cozystack('1.6.1'), vmDefinition(), ...looping({ release: NO_WAIT })]);
    expect(said(finding)).toContain('The wait of its release is off');
    expect(finding.remediation[0].operation.type).toBe('annotate');
  });

  it('are counted by their state, whichever check reports them', () => {
    const incident = only([
      ...loopingVm('tenant-a/one', { changed: MORE_MEMORY, vm: RESTART_REQUIRED }).all,
      ...loopingVm('tenant-a/two', { release: patched(REMEDIATING, NO_WAIT) }).all,
      ...vmInstance('tenant-a/three', { startedWith: {} }).all,
    ]);
    expect(incident.title).toBe(
      '2 VM releases loop on a readiness wait that cannot pass; 1 other release will loop at the next upgrade',
    );
    expect(incident.explanation).toMatch(/^The VMs are fine.*1 release is also rolled back.*1 VM has a change/);
  });

  it('are not called fine when one of them is down', () => {
    const definition = vmDefinition(annotations({ 'release.cozystack.io/helm-install-disable-wait': 'true' }));
    const objects = [definition, ...fleet(1), ...web({ vm: down('ErrorUnschedulable', '1h'), attempts: 6 })];
    const explanations = reportOf(objects).incidents.map(({ explanation }) => explanation);
    expect(explanations).toContainEqual(expect.stringMatching(/^1 VM is not running, which this fix does not cure/));
  });

  it('are patched only in the namespace that was asked about', () => {
    const own = ['a', 'b', 'c', 'd', 'e'].flatMap((name) => loopingVm(`tenant-a/${name}`).all);
    const objects = [...own, ...fleet(2)];
    expect(commandsOf(only(objects, { namespace: 'tenant-a' }))[0]).toMatch(/^kubectl -n tenant-a get helmrelease -l /);
  });
});
