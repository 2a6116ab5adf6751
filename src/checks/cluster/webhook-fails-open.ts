import { BACKEND_NEEDS, backendOf, describeBackend, isWithoutEndpoints } from '../../facts/cluster/backend.js';
import { openedWebhooksOf, WEBHOOK_NEEDS, webhookConfigurations } from '../../facts/cluster/webhook-faults.js';
import { repairSteps } from '../../remedies/cluster/backend.js';
import { closeStep } from '../../remedies/cluster/webhooks.js';
import { isDeleting } from '../../resources/object.js';
import { listOf } from '../../support/words.js';
import { backendCauses } from '../../verdicts/cluster/backend.js';
import { defineCheck } from '../check.js';

export const webhookFailsOpen = defineCheck({
  id: 'webhook-fails-open',
  area: 'cluster',
  title: 'A webhook was left failing open',
  explanation: {
    detects:
      "A webhook with failurePolicy Ignore that Cozystack ships with Fail (lineage and Kube-OVN's), or that the doctor's own stopgap marked when it opened it.",
    why: 'Whenever the webhook does not answer, writes pass unchecked and nothing says so. Pods made then lack their application labels, routes and port security.',
    lookAlikes: 'Webhooks that their charts ship with Ignore.',
    remedy: 'Set failurePolicy back to Fail once the webhook answers.',
    never: 'Do not set it back while its backend is down: that refuses every write that it guards again.',
  },
  advisory: true,
  examines: WEBHOOK_NEEDS,
  consults: BACKEND_NEEDS,
  subjects: ({ snapshot }) => webhookConfigurations(snapshot),
  examine(configuration, { snapshot }) {
    const opened = openedWebhooksOf(configuration);
    if (opened.length === 0 || isDeleting(configuration)) return undefined;
    const backend = backendOf(snapshot, opened[0]?.clientConfig?.service);
    const down = isWithoutEndpoints(backend) ? backend : undefined;
    const names = listOf(opened.flatMap(({ name }) => name ?? []));
    return {
      severity: 'warning',
      summary: `Webhook ${names} was left at failurePolicy Ignore, so writes pass unchecked ${down ? 'now that it is down' : 'whenever it does not answer'}.`,
      evidence: ['It was installed with failurePolicy Fail.', ...(backend ? describeBackend(backend, snapshot) : [])],
      causes: down ? backendCauses(down, snapshot) : [],
      remedy: [...(down ? repairSteps(down, snapshot) : []), closeStep(configuration, opened)],
      afterCauses: closeStep(configuration, opened),
    };
  },
});
