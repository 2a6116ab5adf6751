import { Args, Command } from '@oclif/core';
import { completionScript, SHELLS } from './launch/completion-scripts.js';
import { print } from './shared/terminal.js';

export class Completion extends Command {
  static override summary = 'Print the script that completes cozy in bash, zsh or fish.';
  static override examples = ['source <(cozy completion bash)', 'cozy completion fish | source'];
  static override args = { shell: Args.string({ required: true, options: SHELLS, description: 'Your shell.' }) };

  async run(): Promise<void> {
    const { args } = await this.parse(Completion);
    await print(completionScript(args.shell as (typeof SHELLS)[number]));
  }
}
