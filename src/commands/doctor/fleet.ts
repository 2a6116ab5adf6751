import { Command, Flags } from '@oclif/core';
import { FLEET_FORMATS, renderFleet } from '../../output/fleet/index.js';
import { DoctorError } from '../../support/errors.js';
import { listOf } from '../../support/words.js';
import { connectionFlags } from '../shared/connection.js';
import { checkFlags, durationFlag, evidenceFlags, failOnFlag, sourceFlags } from '../shared/flags.js';
import { optionsOf } from '../shared/options.js';
import { withProgress } from '../shared/progress.js';
import { print, terminalOptions } from '../shared/terminal.js';

const helpGroup = 'CONNECTION';

export class Fleet extends Command {
  static override summary = 'Diagnose many clusters side by side, and show what they share.';
  static override description =
    'The clusters are read at the same time, and no login may prompt. Exit status: 0 all healthy, 1 findings anywhere, 2 none could be read, 3 no findings but a cluster or a check was left out.';
  static override examples = [
    'cozy doctor fleet --all-contexts',
    'cozy doctor fleet --context ams --context fra -o html > fleet.html',
  ];

  static override flags = {
    kubeconfig: connectionFlags.kubeconfig,
    context: Flags.string({
      helpGroup,
      helpValue: 'NAME',
      multiple: true,
      multipleNonGreedy: true,
      summary: 'A kubeconfig context to read. Repeat it for each cluster.',
    }),
    'all-contexts': Flags.boolean({ helpGroup, exclusive: ['context'], summary: 'Read every context.' }),
    timeout: durationFlag({ helpGroup, summary: 'Give up on a cluster after this long; 0 never does. Default: 2m.' }),
    as: connectionFlags.as,
    'as-group': connectionFlags['as-group'],
    'request-timeout': connectionFlags['request-timeout'],
    concurrency: connectionFlags.concurrency,
    now: sourceFlags.now,
    namespace: sourceFlags.namespace,
    'all-namespaces': sourceFlags['all-namespaces'],
    check: checkFlags.check,
    skip: checkFlags.skip,
    config: checkFlags.config,
    ...evidenceFlags,
    output: Flags.option({
      char: 'o',
      options: FLEET_FORMATS,
      default: 'text',
      helpValue: 'FORMAT',
      summary: 'How to print the report: text, json, yaml, markdown or html.',
    })(),
    verbose: Flags.boolean({ char: 'v', summary: 'List every incident, notices too.' }),
    'fail-on': failOnFlag,
  };

  async run(): Promise<void> {
    const { context: contexts, ...flags } = (await this.parse(Fleet)).flags;
    if (!contexts && !flags['all-contexts'])
      throw new DoctorError('No cluster was named.', 'Repeat --context NAME, or give --all-contexts.');
    const [{ diagnoseFleet }, { fleetExitStatus }] = await Promise.all([
      import('../../app/fleet.js'),
      import('../../diagnosis/fleet.js'),
    ]);
    const options = { ...optionsOf(flags), contexts, timeout: flags.timeout };
    const fleet = await withProgress('Reading', (tell) =>
      diagnoseFleet({ ...options, onProgress: (pending) => tell?.(listOf(pending, 3)) }),
    );
    await print(await renderFleet(fleet, flags.output, terminalOptions(flags.verbose)));
    process.exitCode = fleetExitStatus(fleet, flags['fail-on']);
  }
}
