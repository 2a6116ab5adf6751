import type { Check } from '../check.js';
import { releaseSuspended } from './release-suspended.js';

export const RELEASE_CHECKS: readonly Check[] = [releaseSuspended];
