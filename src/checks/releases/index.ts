import type { Check } from '../check.js';
import { releaseBlocked } from './release-blocked.js';
import { releaseDeadHealthCheck } from './release-dead-health-check.js';
import { releaseFailed } from './release-failed.js';
import { releaseLoop } from './release-loop.js';
import { releaseObjectMissing } from './release-object-missing.js';
import { releaseRollbackRisk } from './release-rollback-risk.js';
import { releaseSettingsDrift } from './release-settings-drift.js';
import { releaseSuspended } from './release-suspended.js';
import { releaseTimeout } from './release-timeout.js';
import { releaseUnreconciled } from './release-unreconciled.js';
import { shardStarved } from './shard-starved.js';

export const RELEASE_CHECKS: readonly Check[] = [
  releaseLoop,
  releaseTimeout,
  releaseFailed,
  releaseBlocked,
  releaseSuspended,
  releaseUnreconciled,
  releaseRollbackRisk,
  releaseDeadHealthCheck,
  releaseSettingsDrift,
  shardStarved,
  releaseObjectMissing,
];
