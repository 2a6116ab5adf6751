import { doctorCommand } from '../delivery/destinations/commands.js';
import { targetOf } from '../sources/live/access.js';
import type { DoctorOptions } from './options.js';

/** `cozy doctor show ID` for the cluster that these options reach. Undefined for a dump. */
export function showCommandFor(options: DoctorOptions): string | undefined {
  const { from, namespace, config } = options;
  return from ? undefined : doctorCommand({ target: targetOf(options), namespace, config }, { id: 'ID' });
}
