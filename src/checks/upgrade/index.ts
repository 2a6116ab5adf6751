import type { Check } from '../check.js';
import type { Hazard } from '../hazard.js';
import { EVERY_UPGRADE } from './hazards/every-upgrade.js';
import { TO_1_5 } from './hazards/to-1.5.js';
import { TO_1_6 } from './hazards/to-1.6.js';
import { TO_1_7_APPLICATIONS } from './hazards/to-1.7-applications.js';
import { TO_1_7_KUBERNETES } from './hazards/to-1.7-kubernetes.js';
import { TO_1_7_PLATFORM } from './hazards/to-1.7-platform.js';
import { TO_1_7_VMS } from './hazards/to-1.7-vms.js';
import { upgradePathCheck } from './upgrade-path.js';

export const HAZARDS: readonly Hazard[] = [
  ...EVERY_UPGRADE,
  ...TO_1_5,
  ...TO_1_6,
  ...TO_1_7_PLATFORM,
  ...TO_1_7_VMS,
  ...TO_1_7_KUBERNETES,
  ...TO_1_7_APPLICATIONS,
];

export const UPGRADE_CHECKS: readonly Check[] = [upgradePathCheck, ...HAZARDS];
