import type { Need } from '../snapshot/needs.js';
import { reachable } from '../support/collections.js';
import type { Check } from './check.js';
import { ALL_CHECKS } from './index.js';

const BY_ID = new Map(ALL_CHECKS.map((check) => [check.id, check]));

/** All that a check reads, by itself or through the checks that it asks. */
export const needsOf = (check: Check): Need[] =>
  [...reachable([check], ({ asks = [] }) => asks.flatMap((id) => BY_ID.get(id) ?? []))].flatMap(
    ({ examines, requires = [], consults = [] }) => [...examines, ...requires, ...consults],
  );
