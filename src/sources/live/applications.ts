import { describeKind } from '../../resources/kind.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { applicationKind, APPS_GROUP, APPS_VERSION } from '../../resources/tenant-applications.js';
import { need } from '../../snapshot/needs.js';
import type { Need } from '../../snapshot/needs.js';
import { ApiError, hasStatus } from './api-error.js';
import type { ApiClient } from './client.js';
import type { Outcome, PlanReader } from './plan-reader.js';

/** Stands for the group's kinds where they cannot be learnt. */
const ANY_APPLICATION = describeKind({ apiVersion: APPS_VERSION, kind: 'Application', plural: 'applications' });

async function servedIn(namespace: string, client: ApiClient): Promise<Need[]> {
  const reply = await client.json<{ resources?: { name: string; kind: string }[] } | null>({
    path: `/apis/${APPS_VERSION}`,
  });
  if (!Array.isArray(reply?.resources)) throw new ApiError('garbled', 'the reply is not a list of resources');
  return reply.resources.flatMap(({ name, kind }) => {
    const served = /^[a-z0-9]+$/.test(name) && applicationKind({ apiVersion: APPS_VERSION, kind }, name);
    return served ? need(served, { namespace }) : [];
  });
}

async function listAll(namespace: string, reader: PlanReader, client: ApiClient): Promise<Outcome[]> {
  try {
    return await Promise.all((await servedIn(namespace, client)).map((wanted) => reader.read(wanted)));
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.status === 404) return [];
    const coverage = { state: 'unreadable', reason: `cannot list ${APPS_GROUP}: ${error.message}` } as const;
    return [{ need: need(ANY_APPLICATION, { namespace }), names: [], error, coverage }];
  }
}

/**
 * For a user who is refused the releases of the run's namespace, as every tenant is, reads its applications instead.
 * Nobody else's run touches that API: each list makes cozystack-api list releases, and it is often what is ill.
 */
export async function readApplications(reader: PlanReader, client: ApiClient): Promise<void> {
  const { namespace } = reader.plan;
  const isRefused = reader.outcomes.some(
    ({ need, error }) => need.kind.id === HelmRelease.id && need.namespace === namespace && hasStatus(error, 403),
  );
  if (!namespace || !isRefused) return;
  const outcomes = await listAll(namespace, reader, client);
  // Whoever is refused these too is no tenant.
  if (!outcomes.every(({ error }) => hasStatus(error, 403))) reader.outcomes.push(...outcomes);
}
