import type { Check, Severity, Verdict } from '../checks/check.js';
import { keyOf } from '../resources/object.js';
import type { ObjectRef, Referent } from '../resources/object.js';

/** A finding while it is linked and grouped. */
export interface Draft {
  readonly id: string;
  readonly check: Check;
  readonly resource: ObjectRef;
  readonly verdict: Verdict;
  severity: Severity;
  causes: Draft[];
}

export const findingId = (checkId: string, resource: Referent): string => `${checkId}:${keyOf(resource)}`;

/** The objects that a finding speaks for. */
export const objectsOf = ({ resource, verdict }: Draft): Referent[] => [resource, ...(verdict.covers ?? [])];
