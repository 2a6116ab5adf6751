import type { Check } from '../check.js';
import { artifactGeneratorStuck } from './artifact-generator-stuck.js';
import { configStale } from './config-stale.js';
import { migrationFailed } from './migration-failed.js';
import { namespaceNotPrivileged } from './namespace-not-privileged.js';
import { packageNotReady } from './package-not-ready.js';
import { packageStopgapLeft } from './package-stopgap-left.js';
import { releaseValuesMissing } from './release-values-missing.js';
import { sourceNotReady } from './source-not-ready.js';

export const PLATFORM_CHECKS: readonly Check[] = [
  configStale,
  artifactGeneratorStuck,
  sourceNotReady,
  packageNotReady,
  packageStopgapLeft,
  releaseValuesMissing,
  namespaceNotPrivileged,
  migrationFailed,
];
