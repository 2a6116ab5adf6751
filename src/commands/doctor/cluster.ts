import { DiagnosingCommand } from '../shared/diagnosing-command.js';

export class Cluster extends DiagnosingCommand {
  static override summary = 'Check the cluster beneath: nodes, pods, storage, network and webhooks.';
  static override description =
    'Shows the troubled nodes, then the faults that begin below Flux and what they break above it. It also covers quotas, stuck deletions, aggregated APIs, etcd, tenant clusters, Postgres, certificates and load balancers.';
  static override examples = ['cozy doctor cluster', 'cozy doctor cluster -n tenant-acme'];

  async run(): Promise<void> {
    const { flags } = await this.parse(Cluster);
    const { clusterView } = await import('../../diagnosis/views/cluster.js');
    await this.diagnose(flags, { view: clusterView });
  }
}
