import { describeRefused, REFUSAL_NEEDS, refusalsByQuota, refusedIn } from '../../facts/cluster/refusals.js';
import { describe } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import type { Step } from '../../remedies/step.js';
import { ResourceQuota } from '../../resources/kinds/core.js';
import { isTenantNamespace } from '../../resources/labels.js';
import { isDeleting, nameOf, pathOf } from '../../resources/object.js';
import { parseQuantity } from '../../resources/quantity.js';
import { tenantOf } from '../../resources/tenants.js';
import { need } from '../../snapshot/needs.js';
import { releaseRefOf } from '../../snapshot/relations.js';
import { unique } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { kubectl, placeholder } from '../../support/shell.js';
import { count, listOf } from '../../support/words.js';
import { symptomsOf } from '../../verdicts/cluster/refusals.js';
import { defineCheck } from '../check.js';

const OWN_BUDGET = 'tenant-quota';
const SHARE_OF_PARENT = 'tenant-quota-allocated';

/** Reads one of the message's lists, such as `requested: limits.cpu=2,limits.memory=4Gi`. */
function figures(message: string, list: 'requested' | 'limited'): Map<string, number> {
  const pairs =
    new RegExp(`${list}: (\\S+)`).exec(message)?.[1]?.matchAll(/([\w./-]+)=(\d+(?:\.\d+)?[a-zA-Z]*)/g) ?? [];
  return new Map([...pairs].map(([, resource = '', amount]) => [resource, parseQuantity(amount) ?? 0]));
}

/** Whether the refused request would pass today, and whether that is because the limit has risen. */
function standing({ status, spec }: ResourceQuota, message: string): { isShort: boolean; wasRaised: boolean } {
  const hard = (resource: string) => parseQuantity((spec?.hard ?? status?.hard)?.[resource]) ?? Infinity;
  const used = (resource: string) => parseQuantity(status?.used?.[resource]) ?? 0;
  return {
    isShort: [...figures(message, 'requested')].some(([resource, amount]) => used(resource) + amount > hard(resource)),
    wasRaised: [...figures(message, 'limited')].some(([resource, limit]) => hard(resource) > limit),
  };
}

function raiseSteps(quota: ResourceQuota, resources: readonly string[]): Maybe<Step>[] {
  const { namespace, name } = quota.metadata;
  if (!isTenantNamespace(namespace) || (name !== OWN_BUDGET && name !== SHARE_OF_PARENT))
    return [step('Free some of it, or raise the quota in the manifest that it comes from.')];
  const tenant = tenantOf(namespace);
  if (name === SHARE_OF_PARENT)
    return [
      step(
        "This is what is left of a budget shared with its parent or children. Raise resourceQuotas on the nearest Tenant, this one or above, that sets them, or lower a sibling's.",
        kubectl`get tenants.apps.cozystack.io -A -o custom-columns=NAMESPACE:.metadata.namespace,NAME:.metadata.name,QUOTAS:.spec.resourceQuotas`,
      ),
    ];
  // The chart derives requests.X and limits.X from one value.
  const keys = resources.map((resource) => resource.replace(/^(requests|limits)\./, ''));
  const resourceQuotas = Object.fromEntries(
    keys.map((key) => [key, placeholder(`new ${key.replace(/\W/g, ' ')} total`)]),
  );
  return [
    step(
      `Free some of it, or raise resourceQuotas on Tenant ${tenant.name}. Its parent's budget must have the room.`,
      keys.length > 0
        ? kubectl`-n ${releaseRefOf(quota)?.namespace ?? tenant.namespace} patch tenants.apps.cozystack.io ${tenant.name} --type=merge -p ${{ spec: { resourceQuotas } }}`
        : undefined,
    ),
  ];
}

export const quotaExceeded = defineCheck({
  id: 'quota-exceeded',
  area: 'cluster',
  title: 'A quota refuses pods, claims or services',
  explanation: {
    detects:
      'A ResourceQuota named in the refusal of an object that is still failing, when the request still does not fit or was refused a short while ago.',
    why: 'What is refused is never created, so there is no pod to look at. A rollout needs room for one more pod and a live migration for a second launcher, so a nearly full quota also blocks upgrades and drains.',
    lookAlikes: 'A full quota that has refused nothing, and a refusal from before the quota was raised.',
    remedy: 'Free resources, or raise resourceQuotas on the Tenant or on its parent.',
    never: "Do not edit or delete a tenant's ResourceQuota: the Tenant's chart or the quota controller writes it back.",
  },
  examines: [need(ResourceQuota)],
  consults: REFUSAL_NEEDS,
  thresholds: {
    refusal: { default: '20m', meaning: 'How recent a refusal must be when its request would fit by now.' },
  },
  subjects: ({ snapshot }) => snapshot.all(ResourceQuota),
  examine(quota, { snapshot, age, limits }) {
    const refusals = refusalsByQuota(snapshot, quota).filter(({ message, seenAt, object }) => {
      const { isShort, wasRaised } = standing(quota, message);
      const isRecent = seenAt !== undefined && age(seenAt) < limits.refusal;
      // A failed install frees what it took, and is refused again at the same point.
      return isRecent ? isShort || !wasRaised : isShort && object !== undefined;
    });
    const [newest] = refusals;
    if (!newest || isDeleting(quota)) return undefined;
    const resources = unique(refusals.flatMap(({ message }) => [...figures(message, 'requested').keys()]));
    const refused = refusedIn(snapshot, refusals);
    const who = refused.length === 1 ? listOf(refused.map(nameOf)) : count(refused.length, 'object');
    const { used, hard } = quota.status ?? {};
    return {
      severity: 'warning',
      summary: `Quota ${pathOf(quota)} has too little ${listOf(resources, 2) || 'room'} left for ${who}.`,
      evidence: [
        newest.message,
        refused.length > 1 && describeRefused(refused),
        ...resources.map((one) => hard?.[one] !== undefined && `${one} now: ${used?.[one] ?? 0} used of ${hard[one]}.`),
      ],
      hurts: refused,
      symptoms: symptomsOf(refusals),
      remedy: [step('See what is used.', describe(quota)), ...raiseSteps(quota, resources)],
    };
  },
});
