import { Args } from '@oclif/core';
import { DiagnosingCommand } from '../shared/diagnosing-command.js';

export class Releases extends DiagnosingCommand {
  static override summary = 'List the troubled HelmReleases, or look at one.';
  static override examples = ['cozy doctor releases', 'cozy doctor releases postgres-orders -n tenant-acme'];
  static override args = {
    name: Args.string({ description: "The release's or its application's name.", ignoreStdin: true }),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Releases);
    const { releasesView } = await import('../../diagnosis/views/releases.js');
    await this.diagnose(flags, { view: releasesView(args.name) });
  }
}
