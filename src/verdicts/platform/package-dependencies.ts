import { enableStep } from '../../remedies/platform/package-dependencies.js';
import { listOf } from '../../support/words.js';
import type { Group } from '../verdict.js';

export const lacking = (names: readonly string[]): Group => ({
  key: `package-not-ready/${names.join()}`,
  describe: (members, { snapshot }) => ({
    title: `${members.length} packages wait for ${listOf(names)}, for which no Package exists`,
    remedy: [enableStep(snapshot, names)],
  }),
});
