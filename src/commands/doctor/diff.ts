import { Args, Command, Flags } from '@oclif/core';
import { checkFlags, outputFlags, sourceFlags } from '../shared/flags.js';
import { withProgress } from '../shared/progress.js';
import { print, terminalOptions } from '../shared/terminal.js';

const side = (description: string) => Args.string({ required: true, ignoreStdin: true, description });

export class Diff extends Command {
  static override summary = 'Show what is new, worse, resolved and lasting between two reports, bundles or dumps.';
  static override description =
    'A finding that the newer one could not check is not resolved. Exit status: 0 nothing new or worse, 1 new or worse findings, 2 could not run, 3 nothing new or worse but some old findings could not be checked.';
  static override examples = [
    'cozy doctor diff before.tar.gz after.tar.gz',
    'cozy doctor -o json | cozy doctor diff before.json -',
  ];

  static override args = {
    old: side('A report in JSON or YAML, a bundle, a dump, or - for stdin.'),
    new: side('The later one, in any of the same forms.'),
  };

  static override flags = {
    output: Flags.option({
      char: 'o',
      options: ['text', 'json', 'yaml', 'markdown'] as const,
      default: 'text',
      helpValue: 'FORMAT',
      summary: 'How to print the changes: text, json, yaml or markdown.',
    })(),
    verbose: outputFlags.verbose,
    'fail-on': Flags.option({
      options: ['info', 'warning', 'critical', 'never'] as const,
      default: 'warning',
      helpValue: 'SEVERITY',
      summary: 'Exit 1 for new or worse findings at or above this.',
    })(),
    config: checkFlags.config,
    'assume-complete': sourceFlags['assume-complete'],
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Diff);
    const [{ readSide }, { differenceOf, differenceStatus }, { renderDifference }] = await Promise.all([
      import('../../app/diff-sides.js'),
      import('../../diagnosis/difference.js'),
      import('../../output/diff/index.js'),
    ]);
    const options = { config: flags.config, assumeComplete: flags['assume-complete'] };
    const read = (path: string) => withProgress('Reading', (onProgress) => readSide(path, { ...options, onProgress }));
    const difference = differenceOf(await read(args.old), await read(args.new));
    await print(renderDifference(difference, flags.output, terminalOptions(flags.verbose)));
    process.exitCode = differenceStatus(difference, flags['fail-on']);
  }
}
