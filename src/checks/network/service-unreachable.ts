import { MIGRATION_NEED } from '../../facts/cluster/planned-stops.js';
import { WEBHOOK_NEEDS } from '../../facts/cluster/webhook-faults.js';
import { ENTRANCE_NEEDS, entrancesTo } from '../../facts/network/references.js';
import { faultOfService } from '../../facts/network/service-faults.js';
import type { ServiceFault } from '../../facts/network/service-faults.js';
import { portsOf } from '../../facts/network/service-ports.js';
import type { DeadPort } from '../../facts/network/service-ports.js';
import { missesOf } from '../../facts/network/service-selection.js';
import { describeLabels } from '../../facts/network/services.js';
import { containerLog } from '../../facts/pods/container-log.js';
import { unreadyOf } from '../../facts/pods/readiness.js';
import { CONTROLLER_NEEDS, wasScaledByHand, workloadOf } from '../../facts/pods/workloads.js';
import { serviceSteps } from '../../remedies/network/services.js';
import { conditionIf } from '../../resources/conditions.js';
import { APIService } from '../../resources/kinds/cluster.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { EndpointSlice, Service } from '../../resources/kinds/network.js';
import { PostgresCluster } from '../../resources/kinds/postgres.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isDeleting, keyOf, labelOf, nameOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { releaseOf, withOwners } from '../../snapshot/relations.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { count, listOf } from '../../support/words.js';
import { causesOfPods, POD_CAUSE_NEEDS } from '../../verdicts/pods/pod-causes.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

type Account = Omit<Verdict, 'remedy' | 'severity'> & Partial<Pick<Verdict, 'severity'>>;
type FaultOf<T> = Extract<ServiceFault, { is: T }>;

const describePort = ({ port, target, protocol, wrong, meant }: DeadPort) =>
  wrong === 'protocol'
    ? `forwards port ${port.port} as ${protocol}, while its pods take ${meant?.protocol} there`
    : `forwards port ${port.port} to target port ${target}, which its pods do not declare`;

function leaderless(service: Service, { key, role, members }: FaultOf<'leaderless'>, snapshot: Snapshot): Account {
  const [member = service] = members;
  const { owner } = workloadOf(snapshot, member);
  const leader = key.endsWith('-active') ? 'active' : role;
  const remedy = serviceSteps(service, { is: 'leaderless', key, role, members }, snapshot);
  return {
    severity: 'critical',
    summary: `${nameOf(service)} has no endpoint: no pod of ${nameOf(owner)} is the ${leader} one, so writes fail.`,
    evidence: [
      `It selects ${key}=${role}.`,
      ...members.slice(0, 3).map((pod) => `Pod ${pod.metadata.name} has ${key}=${labelOf(pod, key) ?? '(none)'}.`),
    ],
    logs: [containerLog(members[0])],
    causes: [
      ...causesOfPods(snapshot, unreadyOf(members)),
      // Not a failed backup or a pinned version, which the same owner may also have.
      ...withOwners(snapshot, member).map((one) =>
        PostgresCluster.is(one) ? findingsOn(one, 'postgres-unhealthy') : findingsOn(one),
      ),
    ],
    group: {
      key: `no leader in ${keyOf(owner)}`,
      describe: ({ length }) => ({
        title: `No pod of ${nameOf(owner)} is the ${leader} one, so ${count(length, 'Service')} have no endpoint.`,
        remedy,
      }),
    },
  };
}

function accountOf(service: Service, fault: ServiceFault, isPublished: boolean, snapshot: Snapshot): Account {
  const name = nameOf(service);
  switch (fault.is) {
    case 'leaderless':
      return leaderless(service, fault, snapshot);
    case 'selector': {
      const { selector, intended } = fault;
      const misses = intended ? missesOf(selector, intended) : [];
      const labels = misses.map(({ key, actual }) => (actual === undefined ? `no label ${key}` : `${key}=${actual}`));
      return {
        summary: `${name} has no endpoint: its selector ${describeLabels(selector)} matches no pod.`,
        evidence: [intended && `The nearest is pod ${intended.metadata.name}, which has ${listOf(labels)}.`],
        causes: [!intended && findingsOn(releaseOf(snapshot, service), 'release-failed', 'release-timeout')],
      };
    }
    case 'stopped':
      return {
        severity: isPublished || wasScaledByHand(fault.workload) ? 'warning' : 'info',
        summary: `${name} has no endpoint: ${nameOf(fault.workload)} is scaled to zero.`,
        evidence: [wasScaledByHand(fault.workload) && 'Its replicas were set with kubectl scale.'],
      };
    case 'ports': {
      const declared = portsOf(fault.pod).map(
        ({ name, number, protocol }) => `${number}/${protocol}${name ? ` (${name})` : ''}`,
      );
      return {
        summary: `${name} ${describePort(fault.dead[0])}.`,
        evidence: [
          `Pod ${fault.pod.metadata.name} declares ${listOf(declared) || 'no port'}.`,
          ...fault.dead.slice(1).map((dead) => `It also ${describePort(dead)}.`),
        ],
      };
    }
    case 'endpoints':
      return {
        summary: `${name} has no ready endpoint, although it selects ${count(fault.ready.length, 'ready pod')}.`,
        evidence: [`Its EndpointSlices do not list ${nameOf(fault.ready[0] ?? service)} as ready.`],
      };
  }
}

export const serviceUnreachable = defineCheck({
  id: 'service-unreachable',
  area: 'cluster',
  title: 'A Service leads to no pod or port',
  explanation: {
    detects:
      "A Service whose selector misses the pods that it was meant for, or matches none while an Ingress or a route leads to it; whose target port or protocol is not its pods'; that selects a master while only replicas run; whose workload is scaled to zero; or whose ready pods are not among its endpoints.",
    why: 'Every pod and release reads Ready, and clients get refused connections or timeouts.',
    lookAlikes:
      "Services of stopped VMs and empty node groups, of replicas when there is one instance, of hibernated databases, for metrics, and without a selector. Pods that are selected and not ready have a finding of their own. A workload at zero is only a note, unless it is published or was scaled with kubectl, and nothing if its application's values say so.",
    remedy:
      'Correct the selector, the target port or the protocol where the Service comes from, or start its workload.',
    never: 'Do not label a replica as master by hand, and do not recreate the Service: its addresses would change.',
  },
  examines: [need(Service)],
  requires: [need(Pod)],
  consults: [
    ...[EndpointSlice, HelmRelease, APIService].map((kind) => need(kind)),
    ...CONTROLLER_NEEDS,
    ...POD_CAUSE_NEEDS,
    ...ENTRANCE_NEEDS,
    ...WEBHOOK_NEEDS,
    MIGRATION_NEED,
  ],
  thresholds: { down: { default: '3m', meaning: 'How long a Service may lead nowhere, as it does in a failover.' } },
  subjects: ({ snapshot }) => snapshot.all(Service),
  examine(service, { snapshot, age, limits }) {
    const fault = isDeleting(service) ? undefined : faultOfService(snapshot, service);
    if (!fault) return undefined;
    const { since } = fault;
    const release = releaseOf(snapshot, service);
    const isSettling = fault.is === 'endpoints' || conditionIf(release, 'Ready', 'Unknown') !== undefined;
    if ((isSettling && age(since) < limits.down) || (release && isDeleting(release))) return undefined;
    const entrances = entrancesTo(snapshot, service);
    const account = accountOf(service, fault, entrances.length > 0, snapshot);
    return {
      severity: 'warning',
      ...account,
      since,
      grace: since && account.severity !== 'info' ? limits.down : undefined,
      evidence: [
        ...account.evidence,
        entrances.length > 0 && `It is published by ${listOf(entrances.map(nameOf), 2)}.`,
      ],
      hurts: entrances,
      remedy: serviceSteps(service, fault, snapshot),
    };
  },
});
