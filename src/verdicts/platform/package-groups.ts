import { enableStep, operatorRemedy } from '../../remedies/platform/packages.js';
import { step } from '../../remedies/step.js';
import { untilResolved } from '../../remedies/waits.js';
import { listOf } from '../../support/words.js';
import type { Group } from '../verdict.js';

export const lacking = (names: readonly string[]): Group => ({
  key: `package-not-ready/${names.join()}`,
  describe: (members, { snapshot }) => ({
    title: `${members.length} packages wait for ${listOf(names)}, for which no Package exists`,
    remedy: [enableStep(snapshot, names), step('Wait until the Packages that waited are Ready.', untilResolved(15))],
  }),
});

export const OVERLOOKED: Group = {
  key: 'package-not-ready/operator',
  describe: (members, { snapshot }) => ({
    title: `cozystack-operator does not update the status of ${members.length} Packages and PackageSources`,
    remedy: operatorRemedy(snapshot),
  }),
};
