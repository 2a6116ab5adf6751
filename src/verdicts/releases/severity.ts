import { LOOP } from '../../facts/releases/failure.js';
import type { Failure } from '../../facts/releases/failure.js';
import type { Run } from '../../facts/run.js';
import type { Severity } from '../verdict.js';

/** How bad a failed Helm action is. A check that explains the failure takes it over. */
export function severityOf({ check, isStalled, attempts, lasted, undoneBy }: Failure, run: Run): Severity {
  if (check !== 'release-loop') return isStalled ? 'critical' : 'warning';
  const { criticalAttempts, criticalAfter } = run.limitsOf(LOOP);
  return undoneBy || attempts >= criticalAttempts || lasted >= criticalAfter ? 'critical' : 'warning';
}
