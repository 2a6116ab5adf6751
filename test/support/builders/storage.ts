import { labels } from './object.js';
import { pod } from './workloads.js';

export const linstorPod = (part: string, nodeName: string, ...patches) =>
  pod(
    `cozy-linstor/linstor-${part}-${nodeName}`,
    labels({ 'app.kubernetes.io/component': `linstor-${part}` }),
    { spec: { nodeName, containers: [{ name: `linstor-${part}` }] } },
    ...patches,
  );

interface ReplicaState {
  disk?: string;
  client?: boolean;
  primary?: boolean;
  quorum?: boolean;
  peers?: Record<string, string>;
}

/** An enum as drbd-reactor writes it: a series for each value. */
const oneOf = (family: string, common: string, present: string, all: string[]) =>
  [...new Set([...all, present])].map(
    (state) => `${family}{${common},${family}="${state}"} ${Number(state === present)}`,
  );

/** What one node's drbd-reactor answers. */
export function reactor(resources: Record<string, ReplicaState>): string {
  const lines = Object.entries(resources).flatMap(([name, state]) => {
    const { client = false, disk = client ? 'Diskless' : 'UpToDate', primary, quorum = true, peers = {} } = state;
    const device = `name="${name}",volume="0",minor="1000"`;
    return [
      ...oneOf('drbd_resource_role', `name="${name}"`, primary ? 'Primary' : 'Secondary', ['Primary', 'Secondary']),
      ...oneOf('drbd_device_state', device, disk, ['Diskless', 'Failed', 'Inconsistent', 'UpToDate']),
      `drbd_device_client{${device}} ${Number(client)}`,
      `drbd_device_quorum{${device}} ${Number(quorum)}`,
      ...Object.entries(peers).flatMap(([peer, connection], id) => {
        const link = `name="${name}",conn_name="${peer}",peer_node_id="${id}"`;
        return [
          ...oneOf('drbd_connection_state', link, connection, ['StandAlone', 'Connecting', 'Connected']),
          `drbd_peerdevice_outofsync_bytes{${link},volume="0"} ${disk === 'Inconsistent' ? 3 * 1024 ** 3 : 0}`,
        ];
      }),
    ];
  });
  return [`drbd_resource_resources ${Object.keys(resources).length}`, ...lines, ''].join('\n');
}

/** Test options in which the satellites of these nodes give these answers. */
export const scraping = (byNode: Record<string, string | Error>) => ({
  metrics: Object.fromEntries(
    Object.entries(byNode).map(([node, text]) => [`cozy-linstor/linstor-satellite-${node}`, text]),
  ),
});
