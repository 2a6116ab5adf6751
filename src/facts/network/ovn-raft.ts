import { Node } from '../../resources/kinds/node.js';
import { Pod } from '../../resources/kinds/workloads.js';
import type { MetricsRequest } from '../../snapshot/evidence-requests.js';
import type { Sample } from '../../snapshot/evidence.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy } from '../../support/collections.js';
import { MINUTE, SECOND } from '../../support/time.js';
import { KUBE_OVN_NAMESPACE } from '../cluster/backend.js';
import type { Quorum } from '../nodes/quorums.js';
import { isServing } from '../pods/readiness.js';
import { isLive } from '../pods/workloads.js';
import type { Run } from '../run.js';

export const OVN_RAFT_NEEDS = [need(Pod, { namespace: KUBE_OVN_NAMESPACE }), need(Node)];

/** The plunger asks every member each minute, and keeps its last answers when it cannot. */
const STALE_AFTER = 5 * MINUTE;
const DATABASES: Readonly<Record<string, string>> = { nb: 'northbound', sb: 'southbound' };

/**
 * Cozystack's kube-ovn-plunger reports on all members, where Kube-OVN's own monitor sees only the one on its node.
 * Its ovn_cluster_quorum is not asked for: that says whether the members that answered agree, even if only one did.
 */
export function ovnRaftRequests(snapshot: Snapshot): MetricsRequest[] {
  const plunger = snapshot
    .withLabel(Pod, KUBE_OVN_NAMESPACE, 'app.kubernetes.io/name', 'kube-ovn-plunger')
    .find(isServing);
  const families = [
    'ovn_cluster_members_expected',
    'ovn_cluster_members_observed',
    'ovn_member_connected',
    'ovn_ops_snapshot_timestamp_seconds',
  ];
  return plunger
    ? [{ of: 'pod', namespace: KUBE_OVN_NAMESPACE, name: plunger.metadata.name, port: 8080, families }]
    : [];
}

export const centralPods = (snapshot: Snapshot): Pod[] =>
  snapshot.withLabel(Pod, KUBE_OVN_NAMESPACE, 'app', 'ovn-central').filter(isLive);

/** The Raft cluster of one of OVN's two databases. */
export interface OvnDatabase {
  readonly name: string;
  /** The servers in its configuration, dead ones included. A majority of them must be connected. */
  readonly members: number;
  /** The addresses that ovn-central was given. */
  readonly expected: number;
  /** The node addresses of the members that answered and are in touch with a majority. */
  readonly connected: readonly string[];
  /** Those of the members that answered and are not. */
  readonly disconnected: readonly string[];
  /** How many more members may go. Below zero, the quorum is lost. */
  readonly spare: number;
  /** When the members were asked. */
  readonly askedAt: number;
}

function databaseOf(name: string, samples: readonly Sample[], now: number): OvnDatabase | undefined {
  const valueOf = (metric: string) => samples.find((sample) => sample.name === metric)?.value ?? 0;
  const answers = samples.filter((sample) => sample.name === 'ovn_member_connected');
  const askedAt = valueOf('ovn_ops_snapshot_timestamp_seconds') * SECOND;
  // No answer at all may as well mean that the plunger cannot run commands in pods.
  if (answers.length === 0 || now - askedAt > STALE_AFTER) return undefined;
  const addressesWith = (value: number) =>
    answers.filter((one) => one.value === value).map(({ labels }) => labels.ip ?? 'unknown');
  const members = Math.max(valueOf('ovn_cluster_members_observed'), answers.length);
  const connected = addressesWith(1);
  // One connected member proves a majority, even if the others could not be asked.
  const spare = connected.length - (Math.floor(members / 2) + 1);
  return {
    name,
    members,
    expected: valueOf('ovn_cluster_members_expected'),
    askedAt,
    connected,
    disconnected: addressesWith(0),
    spare: connected.length > 0 ? Math.max(0, spare) : spare,
  };
}

/** Empty when the metrics were not read, or are out of date. A check that asks declares `ovnRaftRequests` as its metrics. */
export function ovnDatabases({ snapshot, now }: Run): OvnDatabase[] {
  const samples = ovnRaftRequests(snapshot).flatMap((request) => snapshot.evidence.scrape(request)?.samples ?? []);
  return [...groupBy(samples, ({ labels }) => labels.cid && `${labels.db}/${labels.cid}`).values()].flatMap((own) => {
    const name = DATABASES[own[0]?.labels.db ?? ''];
    return (name && databaseOf(name, own, now)) || [];
  });
}

/** For a node that runs a member. Unless that one is known to be cut off, it is taken to be among the connected. */
export function raftWithout(node: Node, { members, connected, disconnected }: OvnDatabase): Quorum {
  const isHere = (ip: string) => node.status?.addresses?.some(({ address }) => address === ip);
  const silent = members - connected.length - disconnected.length;
  return {
    members,
    left: Math.max(0, connected.length - (disconnected.some(isHere) ? 0 : 1)),
    absent: [
      ...disconnected.filter((ip) => !isHere(ip)).map((ip) => `${ip} is cut off`),
      ...(silent > 0 ? [`${silent} did not answer`] : []),
    ],
  };
}
