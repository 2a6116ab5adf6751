import type { Check } from '../check.js';
import { artifactGeneratorStuck } from './artifact-generator-stuck.js';
import { configStale } from './config-stale.js';

export const PLATFORM_CHECKS: readonly Check[] = [configStale, artifactGeneratorStuck];
