import { Args, Command, Flags } from '@oclif/core';
import { DoctorError } from '../../support/errors.js';
import { connectionFlags } from '../shared/connection.js';
import { checkFlags, durationFlag, evidenceFlags, sourceFlags } from '../shared/flags.js';
import { optionsOf } from '../shared/options.js';

export class Fix extends Command {
  static override summary = 'Apply the remedies, step by step, and see the incidents go.';
  static override description =
    'It diagnoses the live cluster afresh, shows each field that would change, and asks before each step. Every change is journalled first, and --undo puts back what can be put back. Exit status: 0 done, or a dry run; 1 an incident or steps for a person remain; 2 could not run.';
  static override examples = [
    'cozy doctor fix 93a1d0',
    'cozy doctor fix --dry-run',
    'cozy doctor fix 93a1d0 --yes --allow disruptive --journal fix.jsonl',
    'cozy doctor fix --undo fix.jsonl',
  ];
  static override args = {
    id: Args.string({
      multiple: true,
      ignoreStdin: true,
      description: 'Incident ids, or unique beginnings of them. Default: every warning and critical incident.',
    }),
  };

  static override flags = {
    'dry-run': Flags.boolean({ summary: 'Show the plan, as the server has tried it, and change nothing.' }),
    yes: Flags.boolean({ char: 'y', summary: 'Do not ask: take the safe steps that have no condition.' }),
    allow: Flags.option({ options: ['disruptive'] as const, summary: 'With --yes, take disruptive steps too.' })(),
    journal: Flags.string({
      helpValue: 'FILE',
      summary: 'Add the changes to this file. Default: cozy-fix-TIME.jsonl.',
    }),
    undo: Flags.string({ helpValue: 'FILE', exclusive: ['journal'], summary: 'Put back what this journal records.' }),
    wait: durationFlag({
      summary: 'Wait this long for the recovery; 0 does not verify. Default: what the remedy names.',
    }),
    ...checkFlags,
    ...evidenceFlags,
    ...sourceFlags,
    // Taken only to be refused with the reason.
    from: Flags.string({ multiple: true, multipleNonGreedy: true, hidden: true }),
    'assume-complete': { ...sourceFlags['assume-complete'], hidden: true },
    ...connectionFlags,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Fix);
    const { journal, undo, wait } = flags;
    const ids = args.id ?? [];
    if (undo !== undefined && (ids.length > 0 || flags.namespace))
      throw new DoctorError(
        '--undo takes no incident id and no -n.',
        'It goes through the whole journal, step by step.',
      );
    const { converse } = await import('../fix/converse.js');
    process.exitCode = await converse(
      { ...optionsOf(flags), ids, journal, undo, wait },
      { dryRun: flags['dry-run'], yes: flags.yes, allowsDisruptive: flags.allow === 'disruptive' },
    );
  }
}
