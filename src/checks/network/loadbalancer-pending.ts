import { downPodsOf } from '../../facts/applications/operators.js';
import { logAbout } from '../../facts/controllers/controller.js';
import { awaitsAddress, settingOf } from '../../facts/network/address-pools.js';
import { METALLB } from '../../facts/network/controllers.js';
import { podFact } from '../../facts/pods/pod-state.js';
import { LIST_POOLS, shortageFor } from '../../remedies/network/address-pools.js';
import type { Shortage } from '../../remedies/network/address-pools.js';
import { describe, showLogs } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { Namespace } from '../../resources/kinds/core.js';
import { IPAddressPool } from '../../resources/kinds/metallb.js';
import { Service } from '../../resources/kinds/network.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { nameOf, pathOf } from '../../resources/object.js';
import { WARNING_EVENTS, warningsAbout } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { count, listOf } from '../../support/words.js';
import { causesOfPods, POD_CAUSE_NEEDS } from '../../verdicts/pods/pod-causes.js';
import type { Group } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const groupOf = ({ what, remedy }: Shortage): Group => ({
  key: `loadbalancer-pending/${what}`,
  describe: ({ length }) => ({ title: `${count(length, 'load balancer')} have no address: ${what}.`, remedy }),
});

export const loadbalancerPending = defineCheck({
  id: 'loadbalancer-pending',
  area: 'cluster',
  title: 'A load balancer gets no address',
  explanation: {
    detects:
      "A Service of type LoadBalancer that stays without an address. MetalLB's event is quoted; once that has expired, the address pools tell why.",
    why: 'The application is Ready and cannot be reached from outside. Behind an ingress without an address, no certificate can be issued.',
    lookAlikes: 'A Service that is minutes old and has met no refusal, and one that is published through externalIPs.',
    remedy: 'Add addresses to the pool, or create one. MetalLB then assigns them by itself.',
    never:
      'Do not shrink or replace a pool, and do not recreate Services to free an address: addresses that are in use would change.',
  },
  examines: [need(Service)],
  consults: [
    WARNING_EVENTS,
    need(Namespace),
    ...POD_CAUSE_NEEDS,
    need(IPAddressPool),
    need(IPAddressPool, { namespace: METALLB.namespace }),
    need(Pod, { namespace: METALLB.namespace }),
  ],
  thresholds: { pending: { default: '5m', meaning: 'How long a Service may wait for an address.' } },
  subjects: ({ snapshot }) => snapshot.all(Service),
  examine(service, context) {
    const { snapshot, age, ago, limits } = context;
    const { externalIPs = [], loadBalancerClass, loadBalancerIP } = service.spec ?? {};
    const since = service.metadata.creationTimestamp;
    if (!awaitsAddress(service)) return undefined;

    const [event] = warningsAbout(
      snapshot,
      service,
      'AllocationFailed',
      'LoadBalancerFailed',
      'SyncLoadBalancerFailed',
    );
    const requested = settingOf(service, 'loadBalancerIPs') ?? loadBalancerIP;
    // MetalLB ignores a Service of another class, and takes a requested address from whichever pool holds it.
    const isOthers = loadBalancerClass !== undefined && !loadBalancerClass.includes('metallb');
    const shortage =
      isOthers || requested ? undefined : shortageFor(service, snapshot, /no available IPs/.test(event?.message ?? ''));
    const isUnanswered = !event && !shortage && !isOthers;
    const controllers = isUnanswered ? downPodsOf(METALLB, context) : [];
    const showsError =
      event !== undefined || controllers.length > 0 || (shortage && snapshot.all(IPAddressPool).length > 0);
    if (age(since) < limits.pending && !showsError) return undefined;
    return {
      severity: externalIPs.length > 0 ? 'info' : 'warning',
      summary: `Service ${pathOf(service)} has no load balancer address${shortage ? `: ${shortage.what}` : ''}.`,
      since,
      grace: since ? limits.pending : undefined,
      logs: [isUnanswered && logAbout(service, METALLB)],
      evidence: [
        event && `${event.reason}: ${event.message}`,
        ...(shortage?.evidence ?? []),
        requested && `It asks for the address ${requested}.`,
        isOthers && `Its loadBalancerClass is ${loadBalancerClass}, so only a controller of that class serves it.`,
        ...controllers.map(podFact),
        externalIPs.length > 0 && `It is still published on ${listOf(externalIPs)}.`,
        `It was created ${ago(since)} ago.`,
      ],
      remedy: shortage?.remedy ?? [
        step(`Read the events of ${nameOf(service)}.`, describe(service)),
        isOthers
          ? step(`See that the controller of class ${loadBalancerClass} runs and has a free address.`)
          : snapshot.all(IPAddressPool).length > 0 && LIST_POOLS,
        requested &&
          step(`Have ${nameOf(service)} ask for an address that is in a pool and that no other Service holds.`),
        isUnanswered &&
          step(
            `Look for ${service.metadata.name} in the log of ${METALLB.name}.`,
            showLogs(METALLB.namespace, METALLB.labels, { tail: 100 }),
          ),
      ],
      group: shortage && groupOf(shortage),
      columns: { service: service.metadata.name, age: ago(since) },
      causes: causesOfPods(snapshot, controllers),
    };
  },
});
