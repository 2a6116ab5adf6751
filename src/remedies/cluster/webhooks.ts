import { KUBE_OVN_NAMESPACE } from '../../facts/cluster/backend.js';
import { CA_INJECTOR, certificateOf, FAILED_OPEN, isInjected } from '../../facts/cluster/webhook-faults.js';
import type { WebhookFault } from '../../facts/cluster/webhook-faults.js';
import type { Run } from '../../facts/run.js';
import type { Webhook, WebhookConfiguration } from '../../resources/kinds/cluster.js';
import { annotationOf, nameOf } from '../../resources/object.js';
import type { Maybe } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { jsonPatch } from '../changes.js';
import type { JsonPatch } from '../operation.js';
import { describe, list, showLog } from '../reads.js';
import { step } from '../step.js';
import type { Step } from '../step.js';
import { reloadSteps, repairSteps } from './backend.js';

const MARK = `/metadata/annotations/${FAILED_OPEN.replace('/', '~1')}`;

const namesOf = (webhooks: readonly Webhook[]) => webhooks.flatMap(({ name }) => name ?? []);

const policyPatch = ({ webhooks: all = [] }: WebhookConfiguration, webhooks: readonly Webhook[], value: string) =>
  webhooks.flatMap((webhook): JsonPatch => {
    const path = `/webhooks/${all.indexOf(webhook)}`;
    return [
      { op: 'test', path: `${path}/name`, value: webhook.name },
      { op: 'add', path: `${path}/failurePolicy`, value },
    ];
  });

export function closeStep(
  configuration: WebhookConfiguration,
  webhooks: readonly Webhook[],
  isMarked = annotationOf(configuration, FAILED_OPEN) !== undefined,
): Step {
  const names = listOf(namesOf(webhooks), 2);
  const unmark: JsonPatch = isMarked ? [{ op: 'remove', path: MARK }] : [];
  return step(
    `Set the failurePolicy of webhook ${names} back to Fail.`,
    jsonPatch(configuration, [...policyPatch(configuration, webhooks, 'Fail'), ...unmark]),
    { onlyIf: `webhook ${names} answers again` },
  );
}

/** The stopgap, the repair that it allows, and its undo. The mark lets a later run see that the undo was forgotten. */
export function bypassSteps(
  configuration: WebhookConfiguration,
  webhooks: readonly Webhook[],
  repair: readonly Maybe<Step>[] = [],
): Maybe<Step>[] {
  const names = namesOf(webhooks);
  // A JSON patch cannot add a key to a map that does not exist.
  const canMark = Object.keys(configuration.metadata.annotations ?? {}).length > 0;
  const mark: JsonPatch = canMark ? [{ op: 'add', path: MARK, value: names.join(',') }] : [];
  return [
    step(
      `Let writes pass webhook ${listOf(names, 2)} while it fails. What is created meanwhile misses its labels and checks.`,
      jsonPatch(configuration, [...policyPatch(configuration, webhooks, 'Ignore'), ...mark]),
      { onlyIf: 'the webhook blocks its own repair' },
    ),
    ...repair,
    closeStep(configuration, webhooks, canMark),
  ];
}

export function webhookRepair(
  configuration: WebhookConfiguration,
  { webhook, failure, backend }: WebhookFault,
  { snapshot, age }: Run,
): Maybe<Step>[] {
  if (!backend)
    return [step(`Repair the server at the URL that webhook ${webhook.name} calls.`, describe(configuration))];
  const certificate = certificateOf(configuration, snapshot);
  if (failure === 'expired') {
    const unrenewed = age(certificate?.status?.notAfter) > 0 ? certificate : undefined;
    return [
      unrenewed && step(`Find out why ${nameOf(unrenewed)} was not renewed.`, describe(unrenewed)),
      ...reloadSteps(backend, unrenewed && `${nameOf(unrenewed)} has been renewed`),
    ];
  }
  if (failure === 'untrusted' && isInjected(configuration))
    return [
      step(
        `See whether cert-manager's cainjector, which writes the caBundle of ${nameOf(configuration)}, is at work.`,
        showLog(CA_INJECTOR),
      ),
      ...reloadSteps(backend, `the caBundle of ${nameOf(configuration)} is current`),
    ];
  if (failure === 'untrusted')
    return [
      ...reloadSteps(backend),
      step(
        `Write the CA of the serving certificate into the caBundle of ${nameOf(configuration)}, through the chart or operator that installed it.`,
        undefined,
        { onlyIf: 'calls still fail after the restart' },
      ),
    ];
  return [
    failure === 'timeout' &&
      step(
        `Check the pod network between the control plane and the pods of ${nameOf(backend.ref)}.`,
        list('pods', KUBE_OVN_NAMESPACE)`-o wide`,
      ),
    ...repairSteps(backend, snapshot),
  ];
}
