import { PLATFORM_ORIGIN } from '../../facts/releases/values-origin.js';
import { Package } from '../../resources/kinds/cozystack.js';
import { Node } from '../../resources/kinds/node.js';
import { internalAddressOf, isControlPlane } from '../../resources/nodes.js';
import { PLATFORM_PACKAGE } from '../../snapshot/installation.js';
import { present } from '../../support/collections.js';
import type { Maybe } from '../../support/collections.js';
import { kubectl } from '../../support/shell.js';
import { byHand } from '../changes.js';
import { list, query } from '../reads.js';
import { setValues } from '../releases/values.js';
import { destructive, disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { troubleshooting } from './known-cause.js';
import type { KnownCause, Sighting } from './known-cause.js';

const EDIT_PLATFORM = byHand(
  kubectl`edit ${Package.resource} ${PLATFORM_PACKAGE}`,
  Package.ref(undefined, PLATFORM_PACKAGE),
);

function listMasters({ snapshot }: Sighting): Maybe<Step>[] {
  const masters = snapshot.knowsAll(Node) ? snapshot.all(Node).filter(isControlPlane) : [];
  const addresses = present(masters.map(internalAddressOf));
  const known = addresses.length > 0 && addresses.length === masters.length ? addresses.join(',') : undefined;
  return [
    !known &&
      step(
        'List the addresses of the control-plane nodes.',
        list('nodes')`-l node-role.kubernetes.io/control-plane -o wide`,
      ),
    disruptive(
      `Set networking.kubeovn.MASTER_NODES to every control-plane address, separated by commas, in ${PLATFORM_ORIGIN.text}. Kube-OVN then restarts.`,
      known ? setValues(PLATFORM_ORIGIN, { networking: { kubeovn: { MASTER_NODES: known } } }) : EDIT_PLATFORM,
      { onlyIf: 'ovn-central is meant to run on every control-plane node' },
    ),
  ];
}

export const PLATFORM_CAUSES: readonly KnownCause[] = [
  {
    id: 'ovn-central-not-in-node-ips',
    signature: /host ip \S{1,60} not in env NODE_IPS/,
    about: /\/cozy-kubeovn\//,
    example: 'ERROR! host ip 192.0.2.12 not in env NODE_IPS 192.0.2.11',
    meaning:
      'ovn-central runs on a node that was not among the masters when Kube-OVN was rendered, and refuses to start there. Without it there is no pod network.',
    link: troubleshooting('kube-ovn'),
    remedy: listMasters,
  },
  {
    id: 'ovn-database-inconsistent',
    signature: /ovsdb error.{0,200}inconsistent data|inconsistent data.{0,200}ovsdb error/,
    about: /\/cozy-kubeovn\//,
    example: 'ovsdb-server: {"details":"inconsistent data","error":"ovsdb error"}',
    meaning: "A copy of OVN's database is inconsistent, as after all control-plane nodes went down together.",
    link: troubleshooting('kube-ovn'),
    remedy: () => [
      destructive(
        "Rebuild OVN's database as the linked page shows. New pods and VMs get no network meanwhile.",
        undefined,
        {
          onlyIf: 'you have saved the database files of every control-plane node',
        },
      ),
    ],
  },
  {
    id: 'ovn-gateway-unreachable',
    signature: /network not ready after \d+ ping to gateway/,
    about: /\/cozy-kubeovn\//,
    example: '100.64.0.4 network not ready after 39 ping to gateway 100.64.0.1',
    meaning:
      "The node cannot reach OVN's own gateway. Where every node says so, OVN's database has no quorum or is corrupt.",
    link: troubleshooting('kube-ovn'),
    remedy: () => [
      step(
        "See that OVN's northbound database has a leader and one server for each control-plane node, before you follow the linked page to rebuild it.",
        query(
          kubectl`-n cozy-kubeovn exec deploy/ovn-central -c ovn-central -- ovn-appctl -t /var/run/ovn/ovnnb_db.ctl cluster/status OVN_Northbound`,
        ),
      ),
    ],
  },
  {
    id: 'linstor-database-corrupt',
    signature: /Unknown error during loading data from DB|Database entry of table \w+ could not be restored/,
    about: /\/cozy-linstor\/|^LinstorCluster\./,
    example: 'ERROR LINSTOR/Controller/ffffff SYSTEM - Unknown error during loading data from DB',
    meaning:
      "LINSTOR's database, which it keeps in custom resources, is inconsistent. Restarts do not help. Mounted volumes keep working.",
    link: troubleshooting('linstor-database'),
    remedy: () => [
      step(
        'Save every object of the API group internal.linstor.linbit.com, then follow the linked page with someone who knows LINSTOR: a wrong deletion there orphans volumes.',
      ),
    ],
  },
  {
    id: 'linstor-keeps-old-certificate',
    signature: /certificate_expired|CertificateExpiredException|PKIX path validation failed/,
    about: /\/cozy-linstor\/|^Linstor\w+\./,
    example: 'SSL error: Received fatal alert: certificate_expired',
    meaning: 'LINSTOR reads its certificates only when it starts, so it presents the expired one after a renewal.',
    link: troubleshooting('linstor-controller'),
    remedy: () => [
      disruptive(
        'Restart the LINSTOR pods that are older than their certificates: the controller, then the satellites one at a time, then the controller again.',
      ),
    ],
  },
  {
    id: 'gpu-host-driver',
    signature: /Host driver detected|device not bound to 'vfio-pci'/,
    about: /\/cozy-gpu-operator\//,
    example: "error validating vfio-pci driver installation: device not bound to 'vfio-pci'",
    meaning: 'An NVIDIA driver on the host owns the GPU, so the GPU operator cannot hand it to VMs.',
    link: troubleshooting('gpu-operator-host-driver'),
    remedy: ({ name }) => [
      disruptive(
        `Remove the NVIDIA driver from the node of ${name} as the linked page shows, or use the GPU operator's container variant if the GPUs are for containers.`,
      ),
    ],
  },
  {
    id: 'cdi-cannot-open-block-device',
    signature: /cannot open \/dev\/cdi-block-volume: Permission denied/,
    example: 'blockdev: cannot open /dev/cdi-block-volume: Permission denied',
    meaning: "The node's containerd leaves block devices to root, and CDI's importer does not run as root.",
    link: 'https://github.com/cozystack/cozystack/blob/main/docs/changelogs/v1.4.3.md',
    remedy: () => [
      disruptive(
        "Set device_ownership_from_security_context = true in containerd's CRI settings on every node, and restart containerd.",
      ),
    ],
  },
  {
    id: 'etcd-out-of-space',
    signature: /mvcc: database space exceeded|alarm:NOSPACE/,
    example: 'etcdserver: mvcc: database space exceeded',
    meaning:
      'An etcd has reached its size quota and takes no writes until it is defragmented and its alarm is cleared.',
    remedy: ({ name }) => [
      disruptive(
        `Defragment the etcd behind ${name} one member at a time, then disarm its alarm: with "talosctl etcd" for the management cluster's, with etcdctl for a tenant's.`,
      ),
    ],
  },
  {
    id: 'etcd-slow-or-leaderless',
    signature: /etcdserver: (?:request timed out|no leader|leader changed)/,
    example: 'rpc error: code = Unavailable desc = etcdserver: request timed out',
    meaning: 'An etcd has no leader, or its disks are too slow to keep one.',
    remedy: ({ name }) => [
      step(`See that every member of the etcd behind ${name} runs, and that nothing else loads their disks.`),
    ],
  },
];
