import { Args } from '@oclif/core';
import { DiagnosingCommand } from '../shared/diagnosing-command.js';

export class Vm extends DiagnosingCommand {
  static override summary = 'List the VMs, or look at one in depth.';
  static override examples = ['cozy doctor vm', 'cozy doctor vm web -n tenant-acme'];
  static override args = {
    name: Args.string({ description: "The application's or the VirtualMachine's name.", ignoreStdin: true }),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Vm);
    const { vmView } = await import('../../diagnosis/views/vm.js');
    const { withTenantPage } = await import('../../diagnosis/views/tenant-app.js');
    const { tenantVmPage } = await import('../../diagnosis/views/tenant-vm.js');
    await this.diagnose(flags, { view: withTenantPage(vmView(args.name), tenantVmPage(args.name)) });
  }
}
