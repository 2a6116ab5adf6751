import { patchEach } from '../../remedies/releases/patches.js';
import { step } from '../../remedies/step.js';
import { APP_KIND, RELEASE_NAME } from '../../resources/labels.js';
import { count } from '../../support/words.js';
import type { Group } from '../../verdicts/verdict.js';
import { RETRY_PATCH } from './values-origin.js';

export const OLD_APPLICATIONS: Group = {
  key: 'release-rollback-risk',
  describe: (members, run) => ({
    title: `${count(members.length, 'release')} last written before Cozystack 1.5 will roll back a failed upgrade`,
    explanation:
      'With remediation.retries -1, an upgrade that times out is undone without end, and the change is lost while the workload looks fine.',
    remedy: [
      step(
        'Retry failed changes in place, as Cozystack now does. This starts no Helm action on a healthy release.',
        patchEach(run, {
          selector: `${APP_KIND},!${RELEASE_NAME}`,
          fields: ['.spec.upgrade.remediation.retries', '.spec.upgrade.strategy.name'],
          where: '$3=="-1" && $4!="RetryOnFailure"',
          patch: RETRY_PATCH,
        }),
      ),
    ],
  }),
};
