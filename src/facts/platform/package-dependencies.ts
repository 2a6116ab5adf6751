import { conditionOf, describeCondition, isReady } from '../../resources/conditions.js';
import { Package } from '../../resources/kinds/cozystack.js';
import type { Snapshot } from '../../snapshot/snapshot.js';

export interface Dependency {
  readonly name: string;
  readonly found?: Package;
  readonly isMissing: boolean;
}

/** The condition does not say which dependency holds a Package; the status does. */
export const awaitedBy = (snapshot: Snapshot, { status }: Package): Dependency[] =>
  Object.entries(status?.dependencies ?? {})
    .filter(([, { ready }]) => !ready)
    .map(([name]) => ({
      name,
      found: snapshot.get(Package, undefined, name),
      isMissing: snapshot.isMissing(Package, undefined, name),
    }));

export function describeDependency({ name, found, isMissing }: Dependency): string {
  if (!found) return `Package ${name} ${isMissing ? 'does not exist' : 'was not read'}.`;
  if (isReady(found)) return `Package ${name} is Ready by now, and the operator has not noticed.`;
  const ready = conditionOf(found, 'Ready');
  return `Package ${name}: ${ready ? describeCondition(ready) : 'no conditions'}`;
}
