import { Namespace } from '../../resources/kinds/core.js';
import { need, planReads } from '../../snapshot/needs.js';
import type { ReadPlan } from '../../snapshot/needs.js';
import { present, unique } from '../../support/collections.js';
import { DoctorError } from '../../support/errors.js';
import { hasStatus } from './api-error.js';
import type { ApiError } from './api-error.js';
import { userIn } from './explain-failure.js';
import type { Outcome, PlanReader } from './plan-reader.js';

const wasRead = ({ coverage: { state }, unasked }: Outcome) =>
  !unasked && (state === 'complete' || state === 'partial');
const wasForbidden = ({ error }: Outcome) => hasStatus(error, 403);

/** The lists of namespaced kinds that span what the run looks at: one namespace, or all. */
const ofScope = ({ outcomes, plan }: PlanReader) =>
  outcomes.filter(({ need }) => !need.kind.clusterScoped && need.namespace === plan.namespace);

/** What kept the run from reading anything of its scope, if something did. */
export function failureOf(reader: PlanReader): ApiError | undefined {
  const scoped = ofScope(reader).filter(({ coverage }) => coverage.state !== 'absent');
  const isShutOut = reader.plan.namespace && scoped.length > 0 && scoped.every(wasForbidden);
  if (!isShutOut && reader.outcomes.some(wasRead)) return undefined;
  return (isShutOut ? scoped : reader.outcomes).find(({ error }) => error)?.error;
}

/** Whether most lists across namespaces were forbidden. */
export const isConfined = (reader: PlanReader): boolean =>
  !reader.plan.namespace && ofScope(reader).filter(wasForbidden).length > ofScope(reader).filter(wasRead).length;

/** For a confined user: the namespace of their context or service account instead. */
export async function readOwnNamespace(
  wide: PlanReader,
  contextNamespace: string | undefined,
  read: (plan: ReadPlan) => Promise<PlanReader>,
): Promise<PlanReader | undefined> {
  const refused = ofScope(wide).filter(wasForbidden);
  if (!isConfined(wide)) return undefined;
  const accountNamespace = /^system:serviceaccount:([^:]+):/.exec(userIn(refused[0]?.error) ?? '')?.[1];
  for (const namespace of unique(present([contextNamespace, accountNamespace]))) {
    const narrow = await read(planReads(wide.plan.needs, namespace));
    const gained = ofScope(narrow).filter(
      (outcome) => wasRead(outcome) && refused.some(({ need }) => need.kind.id === outcome.need.kind.id && !need.name),
    );
    if (gained.length > 0) return narrow;
  }
  return undefined;
}

/** A mistyped namespace lists as empty, which would read as healthy. */
export async function confirmNamespace(reader: PlanReader, cluster: string): Promise<void> {
  const { namespace } = reader.plan;
  if (!namespace || reader.namespaces.has(namespace)) return;
  const { coverage, names, error } = await reader.read(need(Namespace, { name: namespace }));
  if (names.length > 0) return;
  throw new DoctorError(
    coverage.state === 'complete'
      ? `There is no namespace "${namespace}" in ${cluster}.`
      : `Nothing was found in namespace "${namespace}", which may not exist (${coverage.reason}).`,
    'Check the spelling, or leave out -n to look at all namespaces.',
    { cause: error },
  );
}
