import { describe, expect, it } from 'vitest';
import { releasesView } from '../../../src/diagnosis/views/releases.js';
import { vmView } from '../../../src/diagnosis/views/vm.js';
import { Node } from '../../../src/resources/kinds/node.js';
import { VirtualMachine } from '../../../src/resources/kinds/kubevirt.js';
import { silentNode } from '../../support/builders/cluster.js';
import { failing, release } from '../../support/builders/releases.js';
import { loopingVm, vmDisk, vmInstance } from '../../support/builders/vms.js';
import { brief, reportOf } from '../../support/diagnose.js';

const cluster = [
  ...loopingVm('tenant-a/web').all,
  ...vmDisk('tenant-a/web').all,
  ...loopingVm('tenant-a/db').all,
  ...vmInstance('tenant-b/db').all,
  release('tenant-b/postgres-x', failing('boom', 4)),
];
const page = (name, options = {}) => reportOf(cluster, { view: vmView(name), ...options });
const refusal = (name, options?) => {
  try {
    page(name, options);
  } catch ({ message, nextStep }) {
    return `${message} ${nextStep}`;
  }
};

describe('the page of one VM', () => {
  it.each(['web', 'vm-instance-web', 'tenant-a/web'])('is found as %s, and holds only its own findings', (name) => {
    const { sections, findings } = page(name);
    expect(sections.map(({ title }) => title)).toEqual([
      'VM tenant-a/vm-instance-web',
      'Template changes since the VM started',
      'Disks',
      'Release vm-instance-web',
      'Release history',
    ]);
    expect(findings.map(brief)).toEqual([
      'critical vm-generation-lag vm-instance-web',
      'critical release-loop vm-instance-web',
    ]);
  });

  it('lists the candidates of an ambiguous name, which -n settles', () => {
    expect(refusal('db')).toContain('tenant-a/vm-instance-db and tenant-b/vm-instance-db');
    expect(page('db', { namespace: 'tenant-b' }).findings).toEqual([]);
  });

  it('shows the dead node beneath it before the VM has a finding of its own', () => {
    const { findings } = reportOf([...vmInstance('tenant-a/web').all, silentNode('node-1', '4m')], {
      view: vmView('web'),
    });
    expect(findings.map(brief)).toEqual(['critical node-not-ready node-1']);
  });

  it('answers for the nodes that could not be read', () => {
    expect(page('web', { unreadable: [Node] }).notChecked.map(({ check }) => check)).toContain('node-not-ready');
  });

  it('suggests a near name', () => {
    expect(refusal('wbe')).toMatch(/^There is no VM "wbe"\. Did you mean .*web/);
  });

  it('does not say that a VM is missing when VMs could not be read', () => {
    expect(refusal('web', { unreadable: [VirtualMachine] })).toMatch(/among those that were read.*forbidden/);
  });
});

describe('tables', () => {
  it('list all VMs, the troubled first, without the faults of other applications', () => {
    const { sections, findings } = page(undefined);
    expect(sections[0].rows.map((row) => row.slice(0, 4).join(' '))).toEqual([
      'tenant-a vm-instance-db Running critical',
      'tenant-a vm-instance-web Running critical',
      'tenant-b vm-instance-db Running -',
    ]);
    expect(findings.map(({ resource }) => resource.name)).not.toContain('postgres-x');
  });

  it('list the troubled releases with revision, failures, age and blocker', () => {
    const [{ title, rows }] = reportOf(cluster, { view: releasesView(undefined) }).sections;
    expect(title).toBe('Troubled releases (3 of 5)');
    expect(rows.slice(1)).toEqual([
      ['tenant-a', 'vm-instance-web', '137', '136', '22h40m', 'VirtualMachine'],
      ['tenant-b', 'postgres-x', '5', '4', '40m', 'an error'],
    ]);
  });
});
