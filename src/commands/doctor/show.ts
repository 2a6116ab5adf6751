import { Args } from '@oclif/core';
import { DiagnosingCommand } from '../shared/diagnosing-command.js';

export class Show extends DiagnosingCommand {
  static override summary = 'Show one incident in full.';
  static override description =
    'It takes the id that the terminal, Slack or an alert gave, or any unique beginning of it. Exit status: 0 the incident is not open, 1 it is, 2 could not run, 3 it was not seen but some checks could not be completed.';
  static override examples = ['cozy doctor show 93a1d0', 'cozy doctor show 93a1d0 --verbose'];
  static override args = { id: Args.string({ required: true, description: "The incident's id.", ignoreStdin: true }) };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Show);
    await this.diagnose({ ...flags, incident: args.id });
  }
}
