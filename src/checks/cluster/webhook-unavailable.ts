import { BACKEND_NEEDS, backendOf, describeBackend, KUBE_OVN_NAMESPACE } from '../../facts/cluster/backend.js';
import { describeRefused, REFUSAL_NEEDS, refusalsByWebhook, refusedIn } from '../../facts/cluster/refusals.js';
import {
  certificateOf,
  faultOfWebhook,
  podsWithStaleCertificate,
  WEBHOOK_THRESHOLDS,
} from '../../facts/cluster/webhook-faults.js';
import type { WebhookContext, WebhookFailure, WebhookFault } from '../../facts/cluster/webhook-faults.js';
import { NETWORK_NEEDS, unreadyAgentsOn } from '../../facts/network/network-agents.js';
import type { Run } from '../../facts/run.js';
import { repairSteps, restartStep } from '../../remedies/cluster/backend.js';
import { on } from '../../remedies/on.js';
import { describe } from '../../remedies/reads.js';
import { disruptive, step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { Certificate } from '../../resources/kinds/certificates.js';
import { MutatingWebhookConfiguration, ValidatingWebhookConfiguration } from '../../resources/kinds/cluster.js';
import { EndpointSlice } from '../../resources/kinds/network.js';
import type { Webhook, WebhookConfiguration } from '../../resources/kinds/cluster.js';
import { Namespace } from '../../resources/kinds/core.js';
import { Node } from '../../resources/kinds/node.js';
import { Deployment } from '../../resources/kinds/workloads.js';
import { isDeleting, keyOf, pathOf } from '../../resources/object.js';
import { selects } from '../../resources/selectors.js';
import { need } from '../../snapshot/needs.js';
import { present, unique } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { kubectl } from '../../support/shell.js';
import { count, listOf } from '../../support/words.js';
import { backendCauses, groupByBackend } from '../../verdicts/cluster/backend.js';
import { symptomsOf } from '../../verdicts/cluster/refusals.js';
import { findingsOn } from '../../verdicts/verdict.js';
import type { Link, Verdict } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const CA_INJECTOR = Deployment.ref('cozy-cert-manager', 'cert-manager-cainjector');
const RELOAD = 'Restart its pods, so that they load the current certificate.';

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
  if (failure === 'untrusted') return [certificate, findingsOn(CA_INJECTOR, 'pods-failing')];
  if (!backend) return [];
  const nodes = failure === 'timeout' ? unique(backend.pods.flatMap(({ spec }) => spec?.nodeName ?? [])) : [];
  return [
    ...backendCauses(backend, snapshot),
    ...nodes.flatMap((node) => unreadyAgentsOn(snapshot, node)).map((agent) => findingsOn(agent, 'pods-failing')),
    ...nodes.map((node) => findingsOn(Node.ref(undefined, node), 'pod-network-failed')),
  ];
}

function bypassSteps(configuration: WebhookConfiguration, faults: readonly WebhookFault[]): Step[] {
  const setPolicy = (failurePolicy: string) =>
    on(
      configuration,
      'patch',
    )`--type=strategic -p ${{ webhooks: faults.map(({ webhook }) => ({ name: webhook.name, failurePolicy })) }}`;
  return [
    disruptive(
      'Only if the webhook blocks its own repair, let writes pass it. What is created meanwhile misses its labels and checks.',
      setPolicy('Ignore'),
    ),
    disruptive('As soon as it answers, make it binding again.', setPolicy('Fail')),
  ];
}

function remedyFor(
  configuration: WebhookConfiguration,
  { failure, backend }: WebhookFault,
  { snapshot, age }: Run,
): Maybe<Step>[] {
  if (!backend) return [step('Repair the server at the URL that it calls.', describe(configuration))];
  const certificate = certificateOf(configuration, snapshot);
  if (failure === 'expired')
    return [
      certificate &&
        age(certificate.status?.notAfter) > 0 &&
        step('Its Certificate was not renewed: repair that first.', describe(certificate)),
      restartStep(backend, RELOAD),
    ];
  if (failure === 'untrusted')
    return [
      step(
        "See whether cert-manager's cainjector, which writes the caBundle, is running.",
        kubectl`-n ${CA_INJECTOR.namespace} logs deployment/${CA_INJECTOR.name} --tail=50`,
      ),
      restartStep(backend, `If the caBundle is current: ${RELOAD.toLowerCase()}`),
    ];
  return [
    failure === 'timeout' &&
      step(
        'Its pods are ready, so check the pod network between the control plane and their nodes.',
        kubectl`-n ${KUBE_OVN_NAMESPACE} get pods -o wide`,
      ),
    ...repairSteps(backend, snapshot),
  ];
}

function outage(
  configuration: WebhookConfiguration,
  worst: WebhookFault,
  faults: readonly WebhookFault[],
  run: Run,
): Verdict {
  const { snapshot } = run;
  const { webhook, failure, backend, current } = worst;
  const webhooks = faults.map((fault) => fault.webhook);
  const refusals = webhooks.flatMap(({ name }) => refusalsByWebhook(snapshot, name));
  const refused = refusedIn(snapshot, refusals);
  const own = new Set(backend?.workloads.map(keyOf));
  const isOwnBackend = (refusal: (typeof refusals)[number]) =>
    refusedIn(snapshot, [refusal]).some((one) => own.has(keyOf(one)));
  const isDeadlocked = refusals.some(isOwnBackend);
  const guarded = guardedBy(webhooks);
  const repair = remedyFor(configuration, worst, run);
  return {
    severity: 'critical',
    summary: `Webhook ${webhook.name} ${TROUBLES[failure]}, so the API server refuses ${guarded.length > 0 ? `writes of ${listOf(guarded, 3)}` : 'the writes that it guards'}.`,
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
    remedy: [...repair, ...(isDeadlocked || failure === 'timeout' ? bypassSteps(configuration, faults) : [])],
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
    hurts: present([guardedNamespace(configuration.webhooks ?? [], context)]),
    remedy: [restartStep(backend, RELOAD)],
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
      'failurePolicy Ignore, one of two replicas down, the first minutes after an install, calls that failed before the backend recovered, and "denied the request", which is a webhook at work.',
    remedy:
      'Repair the backend, or restart it for a stale certificate. If the webhook blocks its own repair, set failurePolicy to Ignore and set it back afterwards.',
    never: 'Do not delete the webhook configuration: pods made without it lack their labels and port security.',
  },
  examines: [need(MutatingWebhookConfiguration), need(ValidatingWebhookConfiguration)],
  requires: [need(EndpointSlice)],
  consults: [
    ...BACKEND_NEEDS,
    ...REFUSAL_NEEDS,
    ...NETWORK_NEEDS,
    need(Namespace),
    need(Node),
    need(Certificate),
    need(Certificate, { namespace: KUBE_OVN_NAMESPACE }),
  ],
  thresholds: WEBHOOK_THRESHOLDS,
  subjects: ({ snapshot }) => [
    ...snapshot.all(MutatingWebhookConfiguration),
    ...snapshot.all(ValidatingWebhookConfiguration),
  ],
  examine(configuration, context) {
    if (isDeleting(configuration)) return undefined;
    const faults = (configuration.webhooks ?? []).flatMap(
      (webhook) => faultOfWebhook(configuration, webhook, context) ?? [],
    );
    const worst = faults.find(({ current }) => current.length > 0) ?? faults[0];
    return worst ? outage(configuration, worst, faults, context) : comingExpiry(configuration, context);
  },
});
