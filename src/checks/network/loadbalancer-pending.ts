import { METALLB_NAMESPACE, settingOf } from '../../facts/network/address-pools.js';
import { podFact } from '../../facts/pods/pod-state.js';
import { unreadyOf } from '../../facts/pods/readiness.js';
import { LIST_POOLS, shortageFor } from '../../remedies/network/address-pools.js';
import type { Shortage } from '../../remedies/network/address-pools.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { Namespace } from '../../resources/kinds/core.js';
import { Service } from '../../resources/kinds/network.js';
import { IPAddressPool } from '../../resources/kinds/metallb.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { isDeleting, pathOf } from '../../resources/object.js';
import { WARNING_EVENTS, warningsAbout } from '../../snapshot/events.js';
import { need } from '../../snapshot/needs.js';
import { kubectl } from '../../support/shell.js';
import { count, listOf } from '../../support/words.js';
import { causesOfPods } from '../../verdicts/pods/pod-causes.js';
import type { Group } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const CONTROLLER = { label: 'app.kubernetes.io/component', value: 'controller' };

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
    lookAlikes: 'A Service that is minutes old, and one that is published through externalIPs.',
    remedy: 'Add addresses to the pool, or create one. MetalLB then assigns them by itself.',
    never:
      'Do not shrink or replace a pool, and do not recreate Services to free an address: addresses that are in use would change.',
  },
  examines: [need(Service)],
  consults: [
    WARNING_EVENTS,
    need(Namespace),
    need(IPAddressPool),
    need(IPAddressPool, { namespace: METALLB_NAMESPACE }),
    need(Pod, { namespace: METALLB_NAMESPACE }),
  ],
  thresholds: { pending: { default: '5m', meaning: 'How long a Service may wait for an address.' } },
  subjects: ({ snapshot }) => snapshot.all(Service),
  examine(service, { snapshot, age, ago, limits }) {
    const { type, externalIPs = [], loadBalancerClass, loadBalancerIP } = service.spec ?? {};
    const since = service.metadata.creationTimestamp;
    if (type !== 'LoadBalancer' || service.status?.loadBalancer?.ingress?.length || isDeleting(service))
      return undefined;
    if (age(since) < limits.pending) return undefined;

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
    const controllers = isUnanswered
      ? unreadyOf(snapshot.withLabel(Pod, METALLB_NAMESPACE, CONTROLLER.label, CONTROLLER.value))
      : [];
    return {
      severity: externalIPs.length > 0 ? 'info' : 'warning',
      summary: `Service ${pathOf(service)} has no load balancer address${shortage ? `: ${shortage.what}` : ''}.`,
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
        step("Read the Service's events.", describe(service)),
        isOthers
          ? step(`See that the controller of class ${loadBalancerClass} runs and has a free address.`)
          : snapshot.all(IPAddressPool).length > 0 && LIST_POOLS,
        requested && step('Ask for an address that is in a pool and that no other Service holds.'),
        isUnanswered &&
          step(
            "Read MetalLB's log.",
            kubectl`-n ${METALLB_NAMESPACE} logs -l ${CONTROLLER.label}=${CONTROLLER.value} --tail=100`,
          ),
      ],
      group: shortage && groupOf(shortage),
      columns: { service: service.metadata.name, age: ago(since) },
      causes: causesOfPods(snapshot, controllers),
    };
  },
});
