import { DaemonSet, Deployment, StatefulSet } from '../../resources/kinds/workloads.js';
import { kindIdOf } from '../../resources/object.js';
import { restart } from '../changes.js';
import type { Patch } from '../operation.js';
import { setValues } from '../releases/values.js';
import { disruptive } from '../step.js';
import type { Step } from '../step.js';
import type { Sighting } from './known-cause.js';

/** A restart where the finding is about a workload, and else work for a person. `purpose` follows "so that". */
export function replacePods({ resource, name }: Sighting, purpose: string, onlyIf: string): Step {
  const isWorkload = [Deployment, StatefulSet, DaemonSet].some(({ id }) => id === kindIdOf(resource));
  return disruptive(`Replace the pods of ${name}, so that ${purpose}.`, isWorkload && restart(resource), { onlyIf });
}

/** The patch of an application's values, if the finding belongs to one of that kind. */
export const valuesOf = (
  { origin }: Sighting,
  kind: string,
  values: Readonly<Record<string, unknown>>,
): Patch | undefined =>
  origin?.by === 'application' && origin.target?.kind === kind ? setValues(origin, values) : undefined;
