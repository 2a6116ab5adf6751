import { describeUse, figuresIn, standingOf } from '../../facts/cluster/quotas.js';
import {
  describeRefused,
  isMigrating,
  REFUSAL_NEEDS,
  refusalsByQuota,
  refusedIn,
  refusedSince,
} from '../../facts/cluster/refusals.js';
import { raiseSteps, showUse } from '../../remedies/cluster/quotas.js';
import { ResourceQuota } from '../../resources/kinds/core.js';
import { isDeleting, nameOf, pathOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { unique } from '../../support/collections.js';
import { count, listOf } from '../../support/words.js';
import { symptomsOf } from '../../verdicts/cluster/refusals.js';
import { defineCheck } from '../check.js';

export const quotaExceeded = defineCheck({
  id: 'quota-exceeded',
  area: 'cluster',
  title: 'A quota refuses pods, claims or services',
  explanation: {
    detects:
      'A ResourceQuota named in the refusal of an object that is still failing, when the request still does not fit or was refused a short while ago.',
    why: 'What is refused is never created, so there is no pod to look at. A rollout needs room for one more pod and a live migration for a second launcher, so a nearly full quota also blocks upgrades and drains.',
    lookAlikes: 'A full quota that has refused nothing, and a refusal from before the quota was raised.',
    remedy:
      "Free resources, or raise resourceQuotas on the Tenant that holds the budget. The step shows the Tenant's present value, which is the limit and not the smaller request, and computes one that fits.",
    never: "Do not edit or delete a tenant's ResourceQuota: the Tenant's chart or the quota controller writes it back.",
  },
  examines: [need(ResourceQuota)],
  consults: REFUSAL_NEEDS,
  thresholds: {
    refusal: { default: '20m', meaning: 'How recent a refusal must be when its request would fit by now.' },
  },
  subjects: ({ snapshot }) => snapshot.all(ResourceQuota),
  examine(quota, context) {
    const { snapshot, age, limits } = context;
    const refusals = refusalsByQuota(snapshot, quota).filter(({ message, seenAt, object }) => {
      const { isShort, wasRaised } = standingOf(quota, message);
      const isRecent = seenAt !== undefined && age(seenAt) < limits.refusal;
      // A failed install frees what it took, and is refused again at the same point.
      return isRecent ? isShort || !wasRaised : isShort && object !== undefined;
    });
    const [newest] = refusals;
    if (!newest || isDeleting(quota)) return undefined;
    const resources = unique(refusals.flatMap(({ message }) => [...figuresIn(message, 'requested').keys()]));
    const areCounts = resources.length > 0 && !resources.some((one) => /cpu|memory|storage$|hugepages/.test(one));
    const refused = refusedIn(snapshot, refusals);
    const who = refused.length === 1 ? listOf(refused.map(nameOf)) : count(refused.length, 'object');
    const { hard } = quota.status ?? {};
    const raise = raiseSteps(quota, refusals, context);
    // The operator's drain needs that second launcher, and the tenant asked for none.
    const isForMigration = refusals.some(({ object }) => isMigrating(object, snapshot));
    return {
      severity: 'warning',
      summary: `Quota ${pathOf(quota)} has too ${areCounts ? 'few' : 'little'} ${listOf(resources, 2) || 'room'} left for ${who}.`,
      since: refusedSince(refusals),
      evidence: [
        newest.message,
        refused.length > 1 && describeRefused(refused),
        ...resources.map((one) => hard?.[one] !== undefined && `${one} now: ${describeUse(quota, one)}.`),
      ],
      hurts: refused,
      symptoms: symptomsOf(refusals),
      remedy: [showUse(quota), ...raise],
      isTenantsMove: !isForMigration && raise.some(({ tenantsWay }) => tenantsWay),
    };
  },
});
