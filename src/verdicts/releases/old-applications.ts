import { mergePatch, selectedBy } from '../../remedies/changes.js';
import { RETRY_PATCH } from '../../remedies/releases/patches.js';
import { step } from '../../remedies/step.js';
import { APP_KIND, RELEASE_NAME } from '../../resources/labels.js';
import { count } from '../../support/words.js';
import type { Group } from '../verdict.js';

export const OLD_APPLICATIONS: Group = {
  key: 'release-rollback-risk',
  describe: (members, { namespace }) => ({
    title: `${count(members.length, 'release')} last written before Cozystack 1.5 will roll back a failed upgrade`,
    explanation:
      'With remediation.retries -1, an upgrade that times out is undone without end, and the change is lost while the workload looks fine.',
    remedy: [
      step(
        `Have the ${members.length} releases retry a failed change in place, as newer ones do. This starts no Helm action on a healthy release.`,
        selectedBy(
          mergePatch(
            members.map(({ resource }) => resource),
            RETRY_PATCH,
          ),
          {
            namespace,
            labels: `${APP_KIND},!${RELEASE_NAME}`,
            columns: ['.spec.upgrade.remediation.retries', '.spec.upgrade.strategy.name'],
            where: '$3=="-1" && $4!="RetryOnFailure"',
          },
        ),
      ),
    ],
  }),
};
