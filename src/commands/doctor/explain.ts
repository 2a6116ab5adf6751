import { Args, Command, Flags } from '@oclif/core';
import { print, terminalOptions } from '../shared/terminal.js';

export class Explain extends Command {
  static override summary = 'List the checks, or explain one.';
  static override examples = ['cozy doctor explain', 'cozy doctor explain release-loop'];
  static override args = { check: Args.string({ description: 'The id of a check.', ignoreStdin: true }) };
  static override flags = {
    output: Flags.option({
      char: 'o',
      options: ['text', 'json', 'yaml'] as const,
      default: 'text',
      helpValue: 'FORMAT',
      summary: 'text, json or yaml.',
    })(),
    verbose: Flags.boolean({ char: 'v', summary: 'Also list what the check reads.' }),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Explain);
    const { explain } = await import('../shared/explain.js');
    await print(await explain(args.check, flags.output, terminalOptions(flags.verbose)));
  }
}
