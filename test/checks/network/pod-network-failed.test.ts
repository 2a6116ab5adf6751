import { describe, expect, it } from 'vitest';
import { podNetworkFailed } from '../../../src/checks/network/pod-network-failed.js';
import { Subnet } from '../../../src/resources/kinds/kube-ovn.js';
import { DaemonSet } from '../../../src/resources/kinds/workloads.js';
import { crashing, creating, deployed, onNode, readyNode } from '../../support/builders/cluster.js';
import { condition, conditions, object, ownedBy, patched } from '../../support/builders/object.js';
import { pod, warningEvent } from '../../support/builders/workloads.js';
import { brief, commandsOf, findingOf, findingsOf, reportOf } from '../../support/diagnose.js';

const MESSAGE =
  'Failed to create pod sandbox: rpc error: code = Unknown desc = failed to setup network for sandbox "0f93c6": plugin type="kube-ovn" failed (add): refused';
const withEvents = (objects, message = MESSAGE) => [
  ...objects,
  ...objects.filter(({ kind }) => kind === 'Pod').map((one) => warningEvent(one, 'FailedCreatePodSandBox', message)),
];
const web = (...patches) => withEvents(deployed('tenant-a/web', patches));
const three = Array(3).fill(creating('20m'));
const agents = object(DaemonSet, 'cozy-kubeovn/kube-ovn-cni', {
  status: { desiredNumberScheduled: 3, numberReady: 2, currentNumberScheduled: 3 },
});
const agent = (...patches) => [agents, pod('cozy-kubeovn/kube-ovn-cni-x', ownedBy(agents), ...patches)];

describe('pod-network-failed', () => {
  it.each([
    ['a pod that now runs', web({})],
    ['a young pod that nothing has refused', [...deployed('tenant-a/web', [creating('4m')]), ...agent(crashing('1h'))]],
    [
      'a sandbox that is killed for memory',
      withEvents(
        deployed('tenant-a/web', three),
        'Failed to create pod sandbox: runc create failed: container init was OOM-killed (memory limit too low?)',
      ),
    ],
    [
      'a node that has just come back',
      [readyNode('node-1', conditions(condition('Ready', 'True', '2m'))), ...web(...three)],
    ],
    ['slow pods with no sign of the network', deployed('tenant-a/web', three)],
  ])('is quiet about %s', (_, objects) => {
    expect(findingsOf(podNetworkFailed, objects)).toEqual([]);
  });

  it('shows a young pod that the plugin refuses as early', () => {
    expect(findingOf(podNetworkFailed, web(creating('4m')))).toMatchObject({ early: true });
  });

  it('puts ovn-central before the parts that need it', () => {
    const parts = ['ovn-central', 'kube-ovn-controller'].flatMap((name) =>
      deployed(`cozy-kubeovn/${name}`, [crashing('1h')]),
    );
    expect(reportOf([...web(...three), ...agent(crashing('1h')), ...parts]).incidents).toMatchObject([
      { roots: ['pods-failing:Deployment.apps/cozy-kubeovn/ovn-central'] },
    ]);
  });

  it('does not blame an ovn-central that has its majority', () => {
    const central = deployed('cozy-kubeovn/ovn-central', [{}, {}, crashing('1h')]);
    expect(reportOf([...central, ...agent(crashing('1h'))]).incidents).toHaveLength(2);
  });

  it('leads to a full subnet', () => {
    const subnet = object(Subnet, 'ovn-default', { status: { v4usingIPs: 253, v4availableIPs: 0 } });
    const objects = withEvents(deployed('tenant-a/web', [creating('20m')]), 'no address allocated to pod');
    expect(reportOf([...objects, subnet]).incidents).toMatchObject([
      { severity: 'critical', roots: [expect.stringMatching(/^addresses-low/)] },
    ]);
  });

  it("reports a lone pod on its owner, in the plugin's words", () => {
    const finding = findingOf(podNetworkFailed, web(creating('6m')));
    expect(brief(finding)).toBe('warning pod-network-failed web');
    expect(finding.evidence[0]).toBe('FailedCreatePodSandBox: plugin type="kube-ovn" failed (add): refused');
    expect(commandsOf(finding).at(-2)).toBe('kubectl -n tenant-a delete pod web-abc-0 --wait=false');
  });

  it('never deletes a pod that nothing would replace', () => {
    expect(
      commandsOf(findingOf(podNetworkFailed, withEvents([pod('tenant-a/web', creating('6m'))]))).join(),
    ).not.toContain('delete');
  });

  it('reports three pods on their node, and offers to restart its agent', () => {
    const finding = findingOf(podNetworkFailed, [...web(...three), ...agent()]);
    expect(brief(finding)).toBe('critical pod-network-failed node-1');
    expect(finding.remediation.at(-2)).toMatchObject({
      risk: 'disruptive',
      command: expect.stringContaining('kube-ovn-cni-x'),
    });
  });

  it.each([
    ["the node's agent", [...web(...three), ...agent(crashing('1h'))], 'kube-ovn-cni'],
    [
      "the node's agent after events have expired",
      [...deployed('tenant-a/web', three), ...agent(crashing('1h'))],
      'kube-ovn-cni',
    ],
    [
      'the OVN database',
      [
        ...web(creating('20m'), patched(creating('20m'), onNode('node-2'))),
        ...deployed('cozy-kubeovn/ovn-central', [crashing('1h')]),
      ],
      'ovn-central',
    ],
  ])('leads to %s', (_, objects, root) => {
    expect(reportOf(objects, { namespace: 'tenant-a' }).incidents).toMatchObject([
      { roots: [expect.stringContaining(root)] },
    ]);
  });

  const MULTUS = 'plugin type="multus-shim" name="multus-cni-network" failed (add): ';
  it.each([
    ['plugin type="cilium-cni" failed (add): too many requests', 'cozy-cilium delete pod cilium-x'],
    [`${MULTUS}dial unix /run/multus/multus.sock: connection refused`, 'cozy-multus delete pod cozy-multus-x'],
    [
      `${MULTUS}error adding container to network "generic-veth": plugin type="cilium-cni" failed (add): EOF`,
      'cozy-cilium delete pod cilium-x',
    ],
    [`${MULTUS}error adding container to network "kube-ovn": RPC failed`, 'cozy-kubeovn delete pod kube-ovn-cni-x'],
    ['plugin type="kube-ovn" failed (add): no address allocated to pod', undefined],
  ])('restarts only the plugin that says: %s', (message, restart) => {
    const others = ['cozy-cilium/cilium', 'cozy-multus/cozy-multus'].map((path) =>
      pod(`${path}-x`, ownedBy(object(DaemonSet, path))),
    );
    const objects = [...withEvents(deployed('tenant-a/web', three), message), ...agent(), ...others];
    expect(commandsOf(findingOf(podNetworkFailed, objects)).filter((one) => one.includes('delete'))).toEqual(
      restart ? [`kubectl -n ${restart} --wait=false`] : [],
    );
  });
});
