import type { Check } from '../check.js';
import { postgresUnhealthy } from './postgres-unhealthy.js';

export const DATABASE_CHECKS: readonly Check[] = [postgresUnhealthy];
