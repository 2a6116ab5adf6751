import { DiagnosingCommand } from '../shared/diagnosing-command.js';

export class Platform extends DiagnosingCommand {
  static override summary = 'Check packages, artifacts, definitions, the config hash and shards.';
  static override description =
    'Shows the platform layer in a few lines, then its incidents with their causes and symptoms.';
  static override examples = ['cozy doctor platform', 'cozy doctor platform --wait 20m'];

  async run(): Promise<void> {
    const { flags } = await this.parse(Platform);
    const { platformView } = await import('../../diagnosis/views/platform.js');
    await this.diagnose(flags, { view: platformView });
  }
}
