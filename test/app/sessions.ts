import { lookerFor } from '../../src/app/looks.js';
import { ApiError } from '../../src/sources/live/api-error.js';
import { DoctorError } from '../../src/support/errors.js';

export const HANGS = Symbol('hangs');
export const OUTAGE = new DoctorError('Cannot reach it.', 'Check the VPN.', { cause: new ApiError('network', 'cut') });
export const REFUSAL = new DoctorError('Forbidden.', '', { cause: new ApiError('status', 'no', { status: 403 }) });

/** Looks that meet these reports and errors in turn. The last one repeats, unless `onEnd` stops the looking. */
export function looksAt(outcomes: unknown[], onEnd?: () => void) {
  let turn = 0;
  const read = async () => {
    if (turn === outcomes.length) onEnd?.();
    const outcome = outcomes[Math.min(turn++, outcomes.length - 1)];
    if (outcome instanceof Error) throw outcome;
    return outcome === HANGS ? new Promise(() => undefined) : outcome;
  };
  return lookerFor({ read, diagnose: (report) => ({ report }), follow() {} } as never, undefined, 0);
}
