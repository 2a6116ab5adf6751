import { brokenBy, HEALTHY, isStale, UNKNOWN, workingOn } from './health.js';
import type { Health } from './health.js';
import type { Gateway, Route } from './kinds/gateway-api.js';
import type { Condition, KubeObject } from './object.js';

/** Conditions of the whole object, or of the listener or parent that `where` names. */
interface Part {
  readonly where?: string;
  readonly conditions?: readonly Condition[];
}

const MEANINGS: Readonly<Record<string, string>> = {
  'Accepted=False': 'is not accepted',
  'ResolvedRefs=False': 'refers to something that it cannot use',
  'Conflicted=True': 'has a conflict',
  'Programmed=False': 'is not programmed',
};
const meaningOf = ({ type, status }: Condition) => MEANINGS[`${type}=${status}`];

function healthOfParts(object: KubeObject, parts: readonly Part[]): Health {
  const current = parts.flatMap(({ where, conditions = [] }) =>
    conditions.filter((one) => !isStale(object, one)).map((condition) => ({ where, condition })),
  );
  // Programmed=False mostly follows from one of the others.
  const faults = current
    .filter(({ condition }) => meaningOf(condition))
    .sort((a, b) => Number(a.condition.type === 'Programmed') - Number(b.condition.type === 'Programmed'));
  const error = faults.find(({ condition }) => !/^(Pending|Waiting)$/.test(condition.reason ?? ''));
  const pending = faults[0] ?? current.find(({ condition }) => condition.status === 'Unknown');
  if (error) return brokenBy(error.condition, { means: `${meaningOf(error.condition)}${error.where ?? ''}` });
  if (!pending) return current.length > 0 ? HEALTHY : UNKNOWN;
  // The API's defaults for an object that no controller has seen are dated 1970.
  const { lastTransitionTime = '' } = pending.condition;
  const since = lastTransitionTime.startsWith('1970') ? object.metadata.creationTimestamp : lastTransitionTime;
  return workingOn({ ...pending.condition, lastTransitionTime: since }, { means: 'still waits for its controller' });
}

/** Of a Gateway, or of a GatewayClass, which has no listeners. */
export const gatewayHealth = (gateway: Gateway): Health =>
  healthOfParts(gateway, [
    { conditions: gateway.status?.conditions },
    ...(gateway.status?.listeners ?? []).map(({ name, conditions }) => ({ where: ` at listener ${name}`, conditions })),
  ]);

export const routeHealth = (route: Route): Health =>
  healthOfParts(
    route,
    (route.status?.parents ?? []).map(({ parentRef, conditions }) => ({
      where: ` at Gateway ${parentRef?.name}`,
      conditions,
    })),
  );
