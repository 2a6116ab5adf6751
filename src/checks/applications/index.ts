import type { Check } from '../check.js';
import { kafkaPoolUnlabeled } from './kafka-pool-unlabeled.js';

export const APPLICATION_CHECKS: readonly Check[] = [kafkaPoolUnlabeled];
