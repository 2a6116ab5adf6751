import { describe, expect, it } from 'vitest';
import { vmHotplugAtRisk } from '../../../src/checks/vms/vm-hotplug-at-risk.js';
import { annotations } from '../../support/builders/object.js';
import { NO_WAIT } from '../../support/builders/releases.js';
import { vmDefinition, vmInstance } from '../../support/builders/vms.js';
import { cozystack, deployment } from '../../support/builders/workloads.js';
import { commandsOf, findingOf, findingsOf, said } from '../../support/diagnose.js';

const plugged = (name) => ({
  spec: { volumes: [{ name, dataVolume: { name: 'vm-disk-archive', hotpluggable: true } }] },
});
const web = (options) => vmInstance('tenant-a/web', options).all;

describe('vm-hotplug-at-risk', () => {
  it.each([
    ['a listed disk', web({ changed: plugged('disk-web') })],
    [
      'a memory dump',
      web({
        changed: { spec: { volumes: [{ name: 'dump', memoryDump: { claimName: 'dump', hotpluggable: true } }] } },
      }),
    ],
    ['a worker of a tenant cluster', web({ vmi: plugged('pvc-1'), vm: { metadata: { labels: undefined } } })],
  ])('is quiet for %s', (_, objects) => {
    expect(findingsOf(vmHotplugAtRisk, objects)).toEqual([]);
  });

  const LIST = `kubectl -n tenant-a patch vminstances.apps.cozystack.io web --type=json -p '[{"op":"add","path":"/spec/disks/-","value":{"name":"archive"}}]'`;
  const RESTART = 'virtctl restart vm-instance-web -n tenant-a';
  it.each([
    [
      'in the template',
      { changed: plugged('archive') },
      ['virtctl removevolume vm-instance-web --volume-name=archive -n tenant-a', LIST],
    ],
    // KubeVirt refuses to unplug this one.
    ['on the running instance only', { vmi: plugged('archive') }, [LIST, RESTART]],
  ])('warns of a volume %s, and lists it', (where, options, commands) => {
    const finding = findingOf(vmHotplugAtRisk, web({ ...options, release: NO_WAIT }));
    expect(said(finding)).toContain(`Volume archive (claim vm-disk-archive) is ${where}`);
    expect(commandsOf(finding).slice(0, 2)).toEqual(commands);
  });

  it('starts the list of disks where the application has none', () => {
    const release = { spec: { values: { disks: undefined } } };
    const finding = findingOf(vmHotplugAtRisk, web({ vmi: plugged('archive'), release }));
    expect(commandsOf(finding).join()).toContain('"path":"/spec/disks","value":[{"name":"archive"}]');
  });

  const annotated = vmDefinition(annotations({ 'release.cozystack.io/helm-install-disable-wait': 'true' }));
  it.each([
    ['1.4.6', 'waits', {}, vmDefinition(), 'removevolume vminstances'],
    ['1.5.4', 'waits', {}, vmDefinition(), 'removevolume vminstances disableWait'],
    ['1.5.4', 'was patched', NO_WAIT, annotated, 'removevolume vminstances disableWait'],
    ['1.6.2', 'waits', {}, vmDefinition(), 'disableWait annotate restart disableWait removevolume vminstances'],
    ['1.6.2', 'was patched', NO_WAIT, vmDefinition(), 'annotate restart removevolume vminstances'],
    ['1.6.2', 'follows its definition', NO_WAIT, annotated, 'removevolume vminstances'],
    ['1.7.0', 'follows its definition', NO_WAIT, annotated, 'removevolume vminstances'],
  ])('leaves the wait off after the edit on %s, for a release that %s', (version, _, release, definition, order) => {
    const platform = [cozystack(version), definition, deployment('cozy-system/cozystack-api')];
    const commands = commandsOf(
      findingOf(vmHotplugAtRisk, [...platform, ...web({ changed: plugged('archive'), release })]),
    );
    expect(
      commands
        .join()
        .match(/disableWait(?=":true}}})|annotate|(?<=rollout )restart|removevolume|vminstances/g)
        ?.join(' '),
    ).toBe(order);
  });

  it('does not list a disk twice', () => {
    const release = { spec: { values: { disks: [{ name: 'web' }, { name: 'archive' }] } } };
    const finding = findingOf(vmHotplugAtRisk, web({ vmi: plugged('vm-disk-archive'), release }));
    expect(commandsOf(finding).join()).not.toContain('/spec/disks');
  });
});
