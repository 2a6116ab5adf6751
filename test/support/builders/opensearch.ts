import { OpenSearchCluster } from '../../../src/resources/kinds/applications.js';
import { Job } from '../../../src/resources/kinds/workloads.js';
import { labels, object } from './object.js';
import { pod } from './workloads.js';

export const opensearch = (...patches) =>
  object(OpenSearchCluster, 'tenant-a/logs', { status: { phase: 'RUNNING' } }, ...patches);

export function securityJob(domain: string, ...patches) {
  const args = [`until curl -k --silent https://logs.tenant-a.svc.${domain}:9200; do sleep 20; done`];
  const spec = { template: { spec: { containers: [{ name: 'updater', args }] } } };
  return object(Job, 'tenant-a/logs-securityconfig-update', { spec }, ...patches);
}

const member = labels({ 'opster.io/opensearch-cluster': 'logs' });
export const bootstrapPod = (...patches) => pod('tenant-a/logs-bootstrap-0', member, ...patches);
export const nodePod = (...patches) =>
  pod('tenant-a/logs-nodes-0', member, labels({ 'opster.io/opensearch-nodepool': 'nodes' }), ...patches);
