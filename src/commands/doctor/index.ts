import { DiagnosingCommand } from '../shared/diagnosing-command.js';

export class Doctor extends DiagnosingCommand {
  static override summary = 'Find what is broken in a Cozystack cluster, why, and how to fix it.';
  static override description =
    'Runs every check. It only reads, and never asks for Secrets. Exit status: 0 healthy, 1 findings, 2 could not run, 3 no findings but some checks could not be completed.';
  static override examples = ['cozy doctor', 'cozy doctor -n tenant-acme', 'cozy doctor --from cozyreport.tgz -o json'];

  async run(): Promise<void> {
    await this.diagnose((await this.parse(Doctor)).flags);
  }
}
