import { DiagnosingCommand } from '../shared/diagnosing-command.js';

export class Platform extends DiagnosingCommand {
  static override summary = 'Check packages, artifacts, definitions, the config hash and shards.';

  async run(): Promise<void> {
    const { flags } = await this.parse(Platform);
    await this.diagnose(flags, { view: { open: () => ({ focus: { areas: ['platform'] } }) } });
  }
}
