import { BACKEND_NEEDS, backendOf, describeBackend, KUBE_OVN_NAMESPACE } from '../../facts/cluster/backend.js';
import { MIGRATION_NEED } from '../../facts/cluster/planned-stops.js';
import { describeRefused, REFUSAL_NEEDS, refusalsByWebhook, refusedIn } from '../../facts/cluster/refusals.js';
import {
  CA_INJECTOR,
  certificateOf,
  faultOfWebhook,
  isInjected,
  podsWithStaleCertificate,
  WEBHOOK_NEEDS,
  WEBHOOK_THRESHOLDS,
  webhookConfigurations,
} from '../../facts/cluster/webhook-faults.js';
import type { WebhookContext, WebhookFailure, WebhookFault } from '../../facts/cluster/webhook-faults.js';
import { NETWORK_NEEDS, unreadyAgentsOn } from '../../facts/network/network-agents.js';
import type { Run } from '../../facts/run.js';
import { reloadSteps } from '../../remedies/cluster/backend.js';
import { bypassSteps, webhookRepair } from '../../remedies/cluster/webhooks.js';
import { Certificate } from '../../resources/kinds/certificates.js';
import type { Webhook, WebhookConfiguration } from '../../resources/kinds/cluster.js';
import { Namespace } from '../../resources/kinds/core.js';
import { EndpointSlice } from '../../resources/kinds/network.js';
import { Node } from '../../resources/kinds/node.js';
import { isDeleting, keyOf, pathOf } from '../../resources/object.js';
import { selects } from '../../resources/selectors.js';
import { need } from '../../snapshot/needs.js';
import { present, unique } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { count, listOf } from '../../support/words.js';
import { backendCauses, backendLogs, groupByBackend } from '../../verdicts/cluster/backend.js';
import { symptomsOf } from '../../verdicts/cluster/refusals.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Link, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const TROUBLES: Record<WebhookFailure, string> = {
  expired: 'serves an expired certificate',
  untrusted: 'serves a certificate that the API server does not trust',
  down: 'has no backend',
  timeout: 'cannot be reached',
  error: 'answers with errors',
};

const guardedBy = (webhooks: readonly Webhook[]) =>
  unique(webhooks.flatMap(({ rules = [] }) => rules.flatMap(({ resources = [] }) => resources)));

/** Under -n, the namespace is hurt before anything in it has been refused. */
function guardedNamespace(webhooks: readonly Webhook[], { snapshot, namespace }: Run): Namespace | undefined {
  const home = snapshot.get(Namespace, undefined, namespace);
  const applying = webhooks.filter((webhook) => selects(webhook.namespaceSelector ?? {}, home?.metadata.labels));
  return guardedBy(applying).some((resource) => /^(\*|pods|secrets)$/.test(resource)) ? home : undefined;
}

function causesOf(
  configuration: WebhookConfiguration,
  { failure, backend }: WebhookFault,
  { snapshot }: Run,
): Maybe<Link>[] {
  const certificate = findingsOn(certificateOf(configuration, snapshot), 'certificate-not-ready');
  if (failure === 'expired') return [certificate];
  if (failure === 'untrusted')
    return [certificate, isInjected(configuration) && findingsOn(CA_INJECTOR, 'pods-failing')];
  if (!backend) return [];
  const nodes = failure === 'timeout' ? unique(backend.pods.flatMap(({ spec }) => spec?.nodeName ?? [])) : [];
  return [
    ...backendCauses(backend, snapshot),
    ...nodes.flatMap((node) => unreadyAgentsOn(snapshot, node)).map((agent) => findingsOn(agent, 'pods-failing')),
    ...nodes.map((node) => findingsOn(Node.ref(undefined, node), 'pod-network-failed')),
  ];
}

function outage(
  configuration: WebhookConfiguration,
  worst: WebhookFault,
  faults: readonly WebhookFault[],
  run: WebhookContext,
): Verdict {
  const { snapshot } = run;
  const { webhook, failure, backend, current, since } = worst;
  const webhooks = faults.map((fault) => fault.webhook);
  const refusals = webhooks.flatMap(({ name }) => refusalsByWebhook(snapshot, name));
  const refused = refusedIn(snapshot, refusals);
  const own = new Set(backend?.workloads.map(keyOf));
  const isOwnBackend = (refusal: (typeof refusals)[number]) =>
    refusedIn(snapshot, [refusal]).some((one) => own.has(keyOf(one)));
  const isDeadlocked = refusals.some(isOwnBackend);
  const guarded = guardedBy(webhooks);
  const repair = webhookRepair(configuration, worst, run);
  return {
    severity: 'critical',
    summary: `Webhook ${webhook.name} ${TROUBLES[failure]}, so the API server refuses ${guarded.length > 0 ? `writes of ${listOf(guarded, 3)}` : 'the writes that it guards'}.`,
    since,
    grace: since && failure === 'down' ? run.limits.down : undefined,
    logs: backend && failure === 'error' ? backendLogs(backend) : [],
    evidence: [
      current[0]?.message,
      describeRefused(refused),
      ...(backend ? describeBackend(backend, snapshot) : []),
      isDeadlocked && 'It refuses the pods of its own backend.',
      failure === 'untrusted' && !webhook.clientConfig?.caBundle && 'Its caBundle is empty.',
      faults.length > 1 && `${count(faults.length, 'webhook')} of this configuration fail.`,
    ],
    hurts: present([...refused, guardedNamespace(webhooks, run)]),
    // In a deadlock the backend is the webhook's symptom and not its cause.
    causes: isDeadlocked ? [] : causesOf(configuration, worst, run),
    symptoms: symptomsOf(refusals),
    // No new pod of the backend starts while the webhook refuses it.
    remedy: isDeadlocked
      ? bypassSteps(configuration, webhooks, repair)
      : [...repair, ...(failure === 'timeout' ? bypassSteps(configuration, webhooks) : [])],
    group:
      backend && failure === 'down' && !isDeadlocked
        ? groupByBackend(backend, 'webhook configurations', repair)
        : undefined,
  };
}

function comingExpiry(configuration: WebhookConfiguration, context: WebhookContext): Verdict | undefined {
  const webhook = configuration.webhooks?.find(({ failurePolicy }) => failurePolicy !== 'Ignore');
  const backend = backendOf(context.snapshot, webhook?.clientConfig?.service);
  const stale = backend ? podsWithStaleCertificate(configuration, backend, context) : [];
  if (!backend || stale.length === 0) return undefined;
  const renewed = certificateOf(configuration, context.snapshot)?.status?.notBefore;
  return {
    severity: 'warning',
    summary: `Webhook ${webhook?.name} still serves the certificate from before its renewal; once that expires, no tenant pod can be created.`,
    evidence: [
      `Its Certificate was renewed ${context.ago(renewed)} ago, after ${listOf(stale.map(pathOf), 2)} started.`,
      `On Cozystack ${context.version?.text} it reads the certificate only at start; 1.5.4 and 1.6.2 fix that.`,
    ],
    since: renewed,
    hurts: present([guardedNamespace(configuration.webhooks ?? [], context)]),
    remedy: reloadSteps(backend),
  };
}

export const webhookUnavailable = defineCheck({
  id: 'webhook-unavailable',
  area: 'cluster',
  title: 'An admission webhook blocks writes',
  explanation: {
    detects:
      "A webhook that fails closed and has no ready endpoint, lacks its injected caBundle, or is named in a recent failed call. It also warns when Kube-OVN's webhook has not loaded its renewed certificate.",
    why: 'The API server refuses every write that the webhook guards. Without lineage or kube-ovn-webhook no tenant pod or VM starts, and without lineage no tenant release runs.',
    lookAlikes:
      'failurePolicy Ignore, one of two replicas down, the first minutes after an install, an operator that the running platform migration has stopped, calls that failed before the backend recovered, and "denied the request", which is a webhook at work.',
    remedy:
      'Repair the backend, or restart it for a stale certificate. If the webhook blocks its own repair, set failurePolicy to Ignore and set it back afterwards.',
    never: 'Do not delete the webhook configuration: pods made without it lack their labels and port security.',
  },
  examines: WEBHOOK_NEEDS,
  requires: [need(EndpointSlice)],
  consults: [
    ...BACKEND_NEEDS,
    ...REFUSAL_NEEDS,
    ...NETWORK_NEEDS,
    need(Namespace),
    MIGRATION_NEED,
    need(Certificate),
    need(Certificate, { namespace: KUBE_OVN_NAMESPACE }),
  ],
  thresholds: WEBHOOK_THRESHOLDS,
  subjects: ({ snapshot }) => webhookConfigurations(snapshot),
  examine(configuration, context) {
    if (isDeleting(configuration)) return undefined;
    const faults = (configuration.webhooks ?? []).flatMap(
      (webhook) => faultOfWebhook(configuration, webhook, context) ?? [],
    );
    const worst = faults.find(({ current }) => current.length > 0) ?? faults[0];
    return worst ? outage(configuration, worst, faults, context) : comingExpiry(configuration, context);
  },
});
