import { DiagnosingCommand } from '../shared/diagnosing-command.js';

export class App extends DiagnosingCommand {
  static override summary = 'Check applications, or trace one down to its pods and volumes.';

  async run(): Promise<void> {
    const { flags } = await this.parse(App);
    await this.diagnose(flags, { view: { open: () => ({ focus: { areas: ['applications'] } }) } });
  }
}
