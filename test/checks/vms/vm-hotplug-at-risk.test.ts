import { describe, expect, it } from 'vitest';
import { vmHotplugAtRisk } from '../../../src/checks/vms/vm-hotplug-at-risk.js';
import { vmInstance } from '../../support/builders/vms.js';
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

  it.each([
    ['in the template', { changed: plugged('archive') }],
    ['on the running instance only', { vmi: plugged('archive') }],
  ])('warns of a volume %s, and turns off the wait before the edit', (where, options) => {
    const finding = findingOf(vmHotplugAtRisk, web(options));
    expect(said(finding)).toContain(`Volume archive (claim vm-disk-archive) is ${where}`);
    expect(commandsOf(finding).slice(0, 3)).toEqual([
      expect.stringContaining('disableWait'),
      'virtctl removevolume vm-instance-web --volume-name=archive -n tenant-a',
      `kubectl -n tenant-a patch vminstances.apps.cozystack.io web --type=json -p '[{"op":"add","path":"/spec/disks/-","value":{"name":"archive"}}]'`,
    ]);
  });
});
