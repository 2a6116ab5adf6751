import { expect, it } from 'vitest';
import { vmView } from '../../../src/diagnosis/views/vm.js';
import { VirtualMachineInstanceMigration } from '../../../src/resources/kinds/kubevirt.js';
import { backupJob } from '../../support/builders/backups.js';
import { condition, conditions, created, object, patched } from '../../support/builders/object.js';
import { vmInstance } from '../../support/builders/vms.js';
import { reportOf } from '../../support/diagnose.js';

it("shows on a VM's page the size that its guest still has, and its migrations, newest first", () => {
  const vmi = patched(conditions(condition('HotMemoryChange', 'True')), {
    spec: { domain: { memory: { guest: '8Gi' } } },
    status: { memory: { guestCurrent: '4Gi' } },
  });
  const migration = (name, phase, age) =>
    object(VirtualMachineInstanceMigration, `tenant-a/${name}`, created(age), {
      spec: { vmiName: 'vm-instance-web' },
      status: { phase },
    });
  const objects = [
    ...vmInstance('tenant-a/web', { vmi }).all,
    migration('b', 'Failed', '9m'),
    migration('a', 'Running', '2m'),
  ];
  const { sections } = reportOf(objects, { view: vmView('web') });
  expect(sections[0].fields).toContainEqual(['Resize', 'waiting for a migration: memory from 4Gi to 8Gi']);
  expect(sections.find(({ title }) => title === 'Migrations').rows).toEqual([
    ['a', 'Running', '2m', '-'],
    ['b', 'Failed', '9m', '-'],
  ]);
});

const domain = (sockets, guest) => ({ spec: { domain: { cpu: { sockets, cores: 2 }, memory: { guest } } } });
const guestHas = (sockets, guestCurrent) => ({
  status: { currentCPUTopology: { sockets, cores: 2 }, memory: { guestCurrent } },
});

it.each([
  ['2 vCPU, 4Gi', { vmi: guestHas(1, '4096Mi') }],
  ['2 vCPU, 4Gi', { vmi: false }],
  ['2 vCPU, 4Gi in the guest; asked for 4 vCPU, 8Gi', { changed: domain(2, '8Gi') }],
  [
    '2 vCPU, 4Gi in the guest; asked for 4 vCPU, 8Gi',
    { changed: domain(2, '8Gi'), vmi: patched(domain(2, '8Gi'), guestHas(1, '4Gi')) },
  ],
  [
    '2 vCPU, 4Gi in the guest; asked for u1.large, 4 vCPU, 8Gi',
    {
      vm: {
        spec: {
          instancetype: { name: 'u1.large' },
          template: { spec: { domain: { cpu: undefined, memory: undefined } } },
        },
      },
      vmi: patched(domain(2, '8Gi'), guestHas(1, '4Gi')),
    },
  ],
])('gives its size as %s', (size, options) => {
  const { all } = vmInstance('tenant-a/web', { startedWith: domain(1, '4Gi'), ...options });
  expect(reportOf(all, { view: vmView('web') }).sections[0].fields).toContainEqual(['Size', size]);
});

it('gives the age of its last good backup', () => {
  const objects = [...vmInstance('tenant-a/web').all, backupJob('Succeeded', '2d'), backupJob('Failed', '1d')];
  const { fields } = reportOf(objects, { view: vmView('web') }).sections[0];
  expect(fields).toContainEqual(['Backup', 'The last good backup is 2d old.']);
});
