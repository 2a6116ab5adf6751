import { Flags } from '@oclif/core';
import { DiagnosingCommand } from '../shared/diagnosing-command.js';
import { diagnosingFlags } from '../shared/diagnosing-flags.js';

export class Upgrade extends DiagnosingCommand {
  static override summary = 'Say what an upgrade will break, before you start it.';
  static override description =
    'Runs every check, plus the hazards of each release between the installed version and the target. It keeps what the upgrade will break apart from what is broken already, and lists what will restart. A target that this build does not know is never reported as clear: the exit status is then 3 at best.';
  static override examples = [
    'cozy doctor upgrade --to 1.7.0',
    'cozy doctor upgrade --to 1.7.0 --wait 30m',
    'cozy doctor upgrade --to 1.7 --from bundle.tar.gz -o markdown',
  ];
  static override flags = {
    to: Flags.string({
      required: true,
      helpValue: 'VERSION',
      summary: 'The Cozystack version to upgrade to. A line such as 1.6 means its newest known release.',
    }),
    ...diagnosingFlags,
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(Upgrade);
    const { upgradeRequest } = await import('../../app/questions.js');
    await this.diagnose(flags, upgradeRequest(flags.to));
  }
}
