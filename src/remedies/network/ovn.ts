import { KUBE_OVN_NAMESPACE } from '../../facts/cluster/backend.js';
import type { OvnDatabase } from '../../facts/network/ovn-raft.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import type { Maybe } from '../../support/collections.js';
import { args, joined, kubectl, placeholder } from '../../support/shell.js';
import type { Command } from '../../support/shell.js';
import { byHand } from '../changes.js';
import { list, query } from '../reads.js';
import { destructive, step } from '../step.js';
import type { Step } from '../step.js';

export function raftSteps({ name, members, expected }: OvnDatabase, pod: Pod | undefined): Maybe<Step>[] {
  const [socket, schema] = name === 'northbound' ? ['ovnnb_db', 'OVN_Northbound'] : ['ovnsb_db', 'OVN_Southbound'];
  const appctl = ({ metadata }: Pod, words: Command) =>
    joined(
      kubectl`-n ${KUBE_OVN_NAMESPACE} exec ${metadata.name} -c ovn-central -- ovs-appctl -t /var/run/ovn/${socket}.ctl`,
      words,
    );
  return [
    step(
      'Bring back the ovn-central pods that are down, and their nodes. Members rejoin by themselves.',
      list('pods', KUBE_OVN_NAMESPACE)`-l app=ovn-central -o wide`,
    ),
    pod &&
      step(
        `List the members of OVN's ${name} database, and when each was last heard.`,
        query(appctl(pod, args`cluster/status ${schema}`), pod),
      ),
    members > expected &&
      expected > 0 &&
      destructive(
        `Remove the stale server from OVN's ${name} database, by the id that the list shows.`,
        pod && byHand(appctl(pod, args`cluster/kick ${schema} ${placeholder('server id')}`)),
        {
          onlyIf: 'the list shows a server whose node is gone, or was reinstalled and has joined under a new id',
        },
      ),
  ];
}
