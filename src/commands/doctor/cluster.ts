import { DiagnosingCommand } from '../shared/diagnosing-command.js';

export class Cluster extends DiagnosingCommand {
  static override summary = 'Check the cluster beneath: nodes, pods, storage, network and webhooks.';

  async run(): Promise<void> {
    const { flags } = await this.parse(Cluster);
    await this.diagnose(flags, { view: { open: () => ({ focus: { areas: ['cluster'] } }) } });
  }
}
