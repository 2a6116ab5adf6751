import { Args, Flags } from '@oclif/core';
import { DoctorError } from '../../support/errors.js';
import { DiagnosingCommand } from '../shared/diagnosing-command.js';
import { diagnosingFlags } from '../shared/diagnosing-flags.js';
import { optionsOf } from '../shared/options.js';

export class Node extends DiagnosingCommand {
  static override summary = 'List the nodes, look at one, or ask whether it can reboot.';
  static override description =
    'With --can-reboot the exit status is 0 for yes, 1 for no and 3 for cannot tell. Yes means that a drain would end, and that no quorum, volume, VM or database is lost while the node is away. What could not be read is never a yes.';
  static override examples = [
    'cozy doctor node',
    'cozy doctor node hv-2',
    'cozy doctor node hv-2 --can-reboot --wait 1h',
  ];
  static override args = { name: Args.string({ description: "The node's name.", ignoreStdin: true }) };
  static override flags = {
    'can-reboot': Flags.boolean({ summary: 'Say whether the node can be drained and rebooted now, and why not.' }),
    ...diagnosingFlags,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Node);
    if (!flags['can-reboot']) {
      const { nodeView } = await import('../../diagnosis/views/node.js');
      return this.diagnose(flags, { view: nodeView(args.name) });
    }
    if (flags['fail-on'] !== 'warning')
      throw new DoctorError('--can-reboot does not take --fail-on.', 'Its exit status is the answer.');
    const { rebootRequest } = await import('../../app/questions.js');
    await this.diagnose(flags, rebootRequest(args.name, optionsOf(flags)));
  }
}
