import { list } from '../reads.js';
import { disruptive, step } from '../step.js';
import { kubernetesDocs, TOLD_ELSEWHERE } from './known-cause.js';
import type { KnownCause } from './known-cause.js';

const DNS_GUIDE = kubernetesDocs('tasks/administer-cluster/dns-debugging-resolution');
const SERVICE_GUIDE = kubernetesDocs('tasks/debug/debug-application/debug-service');

// These are the far end of the call that failed, and their checks have their own remedies.
const NOT_A_CALLEE = /^(?!APIService\.|\w+\.(?:admissionregistration\.k8s|(?:acme\.)?cert-manager)\.io\/)/;

const CAUSES: readonly KnownCause[] = [
  {
    id: 'proxy-unreachable',
    signature: /proxyconnect tcp/,
    unless: TOLD_ELSEWHERE,
    example: 'Get "https://10.96.0.1:443/api": proxyconnect tcp: dial tcp 192.0.2.8:3128: i/o timeout',
    meaning: 'It sends the request through an HTTP proxy that it cannot reach.',
    remedy: ({ name, settings }) => [
      disruptive(
        `Add the cluster's own addresses and domain to NO_PROXY of ${name}, or correct the proxy, in ${settings}.`,
      ),
    ],
  },
  {
    id: 'cluster-domain-assumed',
    signature: /lookup \S{1,253}\.svc\.cluster\.local\.?(?: on \S{1,60})?: no such host/,
    unless: TOLD_ELSEWHERE,
    example: 'dial tcp: lookup db.tenant-a.svc.cluster.local on 10.96.0.10:53: no such host',
    meaning:
      "A Service's name does not resolve. Either it does not exist, or the cluster's domain is Cozystack's default, cozy.local.",
    link: DNS_GUIDE,
    remedy: ({ name, settings }) => [
      disruptive(
        `Correct the address that ${name} dials, in ${settings}. One that ends in .svc works under any cluster domain.`,
      ),
    ],
  },
  {
    id: 'name-does-not-exist',
    signature:
      /: no such host|UnknownHostException|Name or service not known|getaddrinfo ENOTFOUND|host not found in upstream/,
    unless: TOLD_ELSEWHERE,
    example: 'dial tcp: lookup postgres-db-rw on 10.96.0.10:53: no such host',
    meaning:
      'DNS answers that the name does not exist: a wrong address, a missing Service, or a headless one with no Ready pod.',
    link: DNS_GUIDE,
    remedy: ({ name, resource, settings }) => [
      resource.namespace &&
        step(
          `Compare the name that ${name} dials with the Services beside it.`,
          list('services', resource.namespace)``,
        ),
      disruptive(`Create what ${name} dials, or correct the address in ${settings}.`),
    ],
  },
  {
    id: 'dns-does-not-answer',
    signature:
      /lookup \S{1,253}(?: on \S{1,60})?: (?:read udp .{1,120})?(?:i\/o timeout|server misbehaving|connection refused)|Temporary failure in name resolution|\bEAI_AGAIN\b/,
    unless: TOLD_ELSEWHERE,
    example: 'lookup s3.example.org on 10.96.0.10:53: read udp 10.244.0.9:4711->10.96.0.10:53: i/o timeout',
    meaning: 'DNS gives no answer: CoreDNS or its upstream is down, or a network policy drops the query.',
    link: DNS_GUIDE,
    remedy: ({ name }) => [
      step(
        `See that CoreDNS runs, and that the policies around ${name} allow port 53.`,
        list('pods', 'kube-system')`-l k8s-app=kube-dns -o wide`,
      ),
    ],
  },
  {
    id: 'leader-lease-lost',
    signature: /leader election lost|failed to renew lease/i,
    example: 'problem running manager: leader election lost',
    meaning:
      'The controller could not renew its lease in time and quit on purpose. The API server or etcd was slow, or the pod was starved of CPU.',
    remedy: ({ name }) => [
      step(
        `See whether other controllers restarted together with ${name}. If so, look at etcd's disks; if not, at this pod's CPU limit.`,
      ),
    ],
  },
  {
    id: 'peer-refuses',
    signature:
      /connect: connection refused|\bECONNREFUSED\b|ConnectException: Connection refused|port \d+ failed: Connection refused/,
    unless: new RegExp(`${TOLD_ELSEWHERE.source}|127\\.0\\.0\\.1|localhost|\\[::1\\]`, 'i'),
    example: 'dial tcp 10.96.14.2:5432: connect: connection refused',
    meaning: 'Nothing listens at an address that it depends on: that service is down, or the port is wrong.',
    link: SERVICE_GUIDE,
    remedy: ({ name }) => [
      step(`Find the Service at the address that ${name} dials, and repair that first.`, list('services')`-A`),
    ],
  },
  {
    id: 'peer-unreachable',
    signature:
      /dial tcp \S{1,60}: (?:i\/o timeout|connect: (?:no route to host|network is unreachable|connection timed out|operation not permitted))/,
    unless: TOLD_ELSEWHERE,
    example: 'dial tcp 10.96.0.1:443: i/o timeout',
    meaning:
      "Its packets get no answer: a network policy drops them, the Service has no Ready pod, or the node's network is broken. A tenant's pod reaches the API server only with the label policy.cozystack.io/allow-to-apiserver.",
    link: SERVICE_GUIDE,
    remedy: ({ name }) => [
      step(
        `Find the Service at the address that ${name} dials, and see that it has endpoints and that policies allow the call.`,
        list('services')`-A`,
      ),
    ],
  },
];

export const NETWORK_CAUSES = CAUSES.map((cause): KnownCause => ({ ...cause, about: NOT_A_CALLEE }));
