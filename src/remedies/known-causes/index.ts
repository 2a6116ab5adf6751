import { ACCESS_CAUSES } from './access.js';
import { DATA_STORE_CAUSES } from './data-stores.js';
import { FIXED_BUGS } from './fixed-bugs.js';
import { HOST_CAUSES } from './host.js';
import type { KnownCause } from './known-cause.js';
import { NETWORK_CAUSES } from './network.js';
import { PLATFORM_CAUSES } from './platform.js';
import { STARTUP_CAUSES } from './startup.js';
import { VOLUME_CAUSES } from './volumes.js';

/** The first cause that matches is given, so the narrow ones come before those that often only echo them. */
export const CAUSE_TABLES: Readonly<Record<string, readonly KnownCause[]>> = {
  'Bugs that a Cozystack release fixes': FIXED_BUGS,
  'The platform': PLATFORM_CAUSES,
  Volumes: VOLUME_CAUSES,
  'Databases and object storage': DATA_STORE_CAUSES,
  'Limits of the node': HOST_CAUSES,
  'Programs that cannot start': STARTUP_CAUSES,
  'Certificates, rights and APIs': ACCESS_CAUSES,
  'The network': NETWORK_CAUSES,
};

export const KNOWN_CAUSES: readonly KnownCause[] = Object.values(CAUSE_TABLES).flat();
