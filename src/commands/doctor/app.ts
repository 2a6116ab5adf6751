import { Args } from '@oclif/core';
import { DiagnosingCommand } from '../shared/diagnosing-command.js';

export class App extends DiagnosingCommand {
  static override summary = 'Check applications, or trace one down to its pods and volumes.';
  static override description =
    'Without a name, lists the applications, the troubled first. With one, draws its tree with a verdict on each object and marks the root cause. It reads HelmReleases, so it works while the apps API is down. A tenant, who may not read them, gets what that API shows.';
  static override examples = [
    'cozy doctor app',
    'cozy doctor app postgres/orders -n tenant-acme',
    'cozy doctor app orders',
  ];
  static override args = {
    application: Args.string({
      description: 'KIND/NAME, or a name alone. Without -n, every namespace is searched.',
      ignoreStdin: true,
    }),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(App);
    const { appView } = await import('../../diagnosis/views/app.js');
    const { tenantAppPage, withTenantPage } = await import('../../diagnosis/views/tenant-app.js');
    const view = appView(args.application, flags.verbose, flags.namespace);
    await this.diagnose(flags, { view: withTenantPage(view, tenantAppPage(args.application)) });
  }
}
