import {
  budgetOf,
  directRaises,
  isInBytes,
  isTenantQuota,
  shortfallsOf,
  tenantRaises,
} from '../../facts/cluster/quotas.js';
import type { Raise } from '../../facts/cluster/quotas.js';
import { refusedControllers } from '../../facts/cluster/refusals.js';
import type { Refusal } from '../../facts/cluster/refusals.js';
import type { Run } from '../../facts/run.js';
import { GIB } from '../../resources/bytes.js';
import type { ResourceQuota } from '../../resources/kinds/core.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { nameOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { parseQuantity } from '../../resources/quantity.js';
import { tenantRefOf } from '../../resources/tenants.js';
import { releaseRefOf } from '../../snapshot/relations.js';
import { compareText } from '../../support/collections.js';
import { formatTime } from '../../support/time.js';
import { listOf } from '../../support/words.js';
import { annotate, mergePatch } from '../changes.js';
import { describe, list } from '../reads.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { untilField, untilResolved } from '../waits.js';

const SPARE = 1.1;
const RETRY_AT = 'cozystack.io/doctor-retry-at';

/** With a tenth to spare, in whole cores, gibibytes or objects. */
function roundedUp({ key, least }: Raise): string {
  const inBytes = isInBytes(key);
  const whole = Math.ceil(Number(((least * SPARE) / (inBytes ? GIB : 1)).toPrecision(12)));
  return inBytes ? `${whole}Gi` : String(whole);
}

const inOrder = (raises: readonly Raise[]) => raises.toSorted((a, b) => compareText(a.key, b.key));
const valuesOf = (raises: readonly Raise[]) =>
  Object.fromEntries(inOrder(raises).map((one) => [one.key, roundedUp(one)]));
const wordsFor = (raises: readonly Raise[]) =>
  listOf(inOrder(raises).map((one) => `${one.key} from ${one.present} to ${roundedUp(one)}`));

/** As the API server writes a quantity back. */
const canonical = (amount: string) =>
  amount
    .replace(/^(\d+)Gi$/, (all, whole: string) => (Number(whole) % 1024 === 0 ? `${Number(whole) / 1024}Ti` : all))
    .replace(/000$/, 'k');

/** A controller that was refused backs off for up to 17 minutes, unless its object changes. */
function retrySteps(quota: ResourceQuota, raises: readonly Raise[], refused: readonly KubeObject[], now: number) {
  const [raise] = raises;
  if (!raise || refused.length === 0) return [];
  const path = `.status.hard.${raise.resource.replaceAll('.', '\\.')}`;
  return [
    step(`Wait until ${nameOf(quota)} has its new limits.`, untilField(quota, path, canonical(roundedUp(raise)), 5)),
    step(
      `Annotate ${listOf(refused.map(nameOf), 2)}, so that the refused pods are tried again at once.`,
      annotate(refused, { [RETRY_AT]: formatTime(now) }),
    ),
  ];
}

const verify = (quota: ResourceQuota) =>
  step(
    `Wait until what ${nameOf(quota)} refused has been created. Left alone, controllers retry within 17 minutes.`,
    untilResolved(20),
  );

/** A Tenant object lies in its parent's namespace, so no tenant can raise its own quota. */
const tenantsWay = {
  description: 'Shrink or remove applications that you no longer need, or ask your operator for a larger quota.',
};

const listBudgets = (quota: ResourceQuota) =>
  step(
    `Raise resourceQuotas on the nearest Tenant that sets them, that of namespace ${quota.metadata.namespace} or one above it, or lower those of a sibling.`,
    list(
      'tenants.apps.cozystack.io',
    )`-A -o custom-columns=NAMESPACE:.metadata.namespace,NAME:.metadata.name,QUOTAS:.spec.resourceQuotas`,
    { tenantsWay },
  );

function raiseTenant(quota: ResourceQuota, refusals: readonly Refusal[], { snapshot, now }: Run): Step[] {
  const budget = budgetOf(quota, snapshot);
  const raises = budget ? tenantRaises(budget, shortfallsOf(quota, refusals, snapshot)) : [];
  if (!budget || raises.length === 0) return [listBudgets(quota)];
  const tenant = tenantRefOf(budget.metadata.namespace ?? '');
  const release = snapshot.get(HelmRelease, tenant.namespace, `tenant-${tenant.name}`);
  // Writing a computed value over a larger one that is still on its way would lower it.
  const declared = release?.spec?.values?.resourceQuotas ?? {};
  const unmet = raises.filter(({ key, least }) => (parseQuantity(declared[key]) ?? 0) < least);
  if (release && unmet.length === 0)
    return [
      step(
        `Find out why ${nameOf(release)} has not applied the resourceQuotas of ${nameOf(tenant)}, which are large enough already.`,
        describe(release),
      ),
    ];
  return [
    disruptive(
      `Raise the resourceQuotas of ${nameOf(tenant)}: ${wordsFor(unmet)}. That fits what was refused, with a tenth to spare, and upgrades the tenant's release.`,
      mergePatch(tenant, { spec: { resourceQuotas: valuesOf(unmet) } }),
      { onlyIf: `tenant ${tenant.name} may have more, and its parent's budget has the room`, tenantsWay },
    ),
    ...retrySteps(budget, unmet, refusedControllers(snapshot, refusals), now),
    verify(quota),
  ];
}

/** Raises the limits where they are set, far enough for all that was refused. */
export function raiseSteps(quota: ResourceQuota, refusals: readonly Refusal[], run: Run): Step[] {
  const shortfalls = shortfallsOf(quota, refusals, run.snapshot);
  if (shortfalls.size === 0) return [makeRoom(quota)];
  if (isTenantQuota(quota)) return raiseTenant(quota, refusals, run);
  const raises = directRaises(quota, shortfalls);
  const release = releaseRefOf(quota);
  return [
    step(
      `Raise ${nameOf(quota)}: ${wordsFor(raises)}. Make the same change in ${release ? `the values of ${nameOf(release)}` : 'its manifest'}, or the old limit comes back.`,
      mergePatch(quota, { spec: { hard: valuesOf(raises) } }),
      { onlyIf: `namespace ${quota.metadata.namespace} may have more` },
    ),
    ...retrySteps(quota, raises, refusedControllers(run.snapshot, refusals), run.now),
    verify(quota),
  ];
}

export const makeRoom = (quota: ResourceQuota): Step =>
  disruptive(
    `Remove what namespace ${quota.metadata.namespace} no longer needs, or raise ${isTenantQuota(quota) ? 'the resourceQuotas of its Tenant' : `${nameOf(quota)} in its manifest`}.`,
    undefined,
    isTenantQuota(quota) ? { tenantsWay } : {},
  );

export const showUse = (quota: ResourceQuota): Step =>
  step(`See how much of ${nameOf(quota)} is used.`, describe(quota));
