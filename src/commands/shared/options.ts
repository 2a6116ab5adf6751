import type { DoctorOptions } from '../../app/options.js';
import type { connectionFlags } from './connection.js';
import type { checkFlags, evidenceFlags, Parsed, sourceFlags } from './flags.js';

export type DoctorFlags = Partial<
  Parsed<typeof sourceFlags & typeof connectionFlags & typeof checkFlags & typeof evidenceFlags> & { incident: string }
>;

export const optionsOf = (flags: DoctorFlags): DoctorOptions => ({
  kubeconfig: flags.kubeconfig,
  context: flags.context,
  cluster: flags.cluster,
  user: flags.user,
  as: flags.as,
  asGroup: flags['as-group'],
  requestTimeout: flags['request-timeout'],
  concurrency: flags.concurrency,
  from: flags.from,
  assumeComplete: flags['assume-complete'],
  now: flags.now,
  namespace: flags.namespace,
  allNamespaces: flags['all-namespaces'],
  check: flags.check,
  skip: flags.skip,
  config: flags.config,
  logs: !flags['no-logs'],
  metrics: !flags['no-metrics'],
  incident: flags.incident,
  clusterName: flags['cluster-name'],
});
