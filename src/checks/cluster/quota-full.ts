import { describeUse, isTenantQuota, usedUpIn } from '../../facts/cluster/quotas.js';
import { makeRoom, showUse } from '../../remedies/cluster/quotas.js';
import { ResourceQuota } from '../../resources/kinds/core.js';
import { isDeleting, pathOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { listOf } from '../../support/words.js';
import { defineCheck } from '../check.js';

export const quotaFull = defineCheck({
  id: 'quota-full',
  area: 'cluster',
  title: 'A quota has nothing left',
  explanation: {
    detects: 'A ResourceQuota with a resource that is used to its limit, when no refusal is on record. It is a note.',
    why: 'The next pod, claim or Service is refused, and with it a rollout or a live migration. A refusal that went to kubectl or to a pipeline leaves no trace in the cluster, so an object may be missing already.',
    lookAlikes: 'A limit of zero, which forbids a resource on purpose.',
    remedy: 'Nothing, if the tenant is meant to stay at this size. Otherwise free resources or raise the quota.',
    never: "Do not edit or delete a tenant's ResourceQuota: the Tenant's chart or the quota controller writes it back.",
  },
  advisory: true,
  examines: [need(ResourceQuota)],
  asks: ['quota-exceeded'],
  subjects: ({ snapshot }) => snapshot.all(ResourceQuota),
  examine(quota, context) {
    const usedUp = usedUpIn(quota);
    if (usedUp.length === 0 || isDeleting(quota) || context.verdictOf('quota-exceeded', quota)) return undefined;
    return {
      severity: 'info',
      summary: `Quota ${pathOf(quota)} has no ${listOf(usedUp, 2)} left, so any request for more is refused.`,
      evidence: usedUp.map((one) => `${one}: ${describeUse(quota, one)}.`),
      remedy: [showUse(quota), makeRoom(quota)],
      isTenantsMove: isTenantQuota(quota),
    };
  },
});
