import type { Step } from '../../remedies/step.js';
import { keyOf, nameOf } from '../../resources/object.js';
import type { Referent } from '../../resources/object.js';
import { groupBy } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { count, listOf } from '../../support/words.js';
import type { Group } from '../verdict.js';

/** The failing parts of one parent, such as a database's users and grants. The remedy is that of one of them. */
export const siblingsGroup = (check: string, parent: Referent, remedy: readonly Maybe<Step>[]): Group => ({
  key: `${check} of ${keyOf(parent)}`,
  describe(members) {
    const byKind = [...groupBy(members, ({ resource }) => resource.kind)];
    const parts = listOf(byKind.map(([kind, ofKind]) => count(ofKind.length, `${kind} object`)));
    return { title: `${parts} of ${nameOf(parent)} are failing.`, remedy };
  },
});
