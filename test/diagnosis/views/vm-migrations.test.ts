import { expect, it } from 'vitest';
import { vmView } from '../../../src/diagnosis/views/vm.js';
import { VirtualMachineInstanceMigration } from '../../../src/resources/kinds/kubevirt.js';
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
