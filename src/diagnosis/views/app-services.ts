import type { SharedService } from '../../facts/applications/shared-services.js';
import type { Run } from '../../facts/run.js';
import { Namespace } from '../../resources/kinds/core.js';
import { WorkloadMonitor } from '../../resources/kinds/cozystack.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { VICTORIA_SERVERS } from '../../resources/kinds/monitoring.js';
import { PostgresCluster } from '../../resources/kinds/postgres.js';
import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { EtcdCluster } from '../../resources/kinds/tenant-clusters.js';
import { DaemonSet, Deployment, Job, Pod, ReplicaSet, StatefulSet } from '../../resources/kinds/workloads.js';
import { isTenantNamespace, labelledApplication } from '../../resources/labels.js';
import { parentNamespaceOf } from '../../resources/tenants.js';
import { need } from '../../snapshot/needs.js';
import type { Need } from '../../snapshot/needs.js';
import { getOrAdd, present, reachable } from '../../support/collections.js';
import { membersOf } from './app-members.js';
import type { Member } from './app-members.js';
import { treeOf } from './app-tree.js';
import type { Findings, ServiceTree } from './app-tree.js';

const PARTS_OF_SERVICES = [
  ...[HelmRelease, WorkloadMonitor, Pod, PersistentVolumeClaim, Deployment, ReplicaSet, StatefulSet, DaemonSet, Job],
  ...[EtcdCluster, PostgresCluster, ...VICTORIA_SERVERS],
];

/** Under `-n`, the tenants above are read too, since any of them may provide a service. */
export function serviceNeeds(namespace: string | undefined): Need[] {
  const parentOf = (child: string) => present([parentNamespaceOf(child)]);
  const ancestors = isTenantNamespace(namespace) ? [...reachable(parentOf(namespace), parentOf)] : [];
  return [
    need(Namespace),
    ...ancestors.flatMap((ancestor) => PARTS_OF_SERVICES.map((kind) => need(kind, { namespace: ancestor }))),
  ];
}

/** The shared services of one page. Each is walked and judged once, however many applications use it. */
export class Services {
  readonly #members = new Map<HelmRelease, Member>();
  readonly #trees = new Map<HelmRelease, ReturnType<typeof treeOf>>();

  constructor(
    private readonly run: Run,
    private readonly verbose: boolean,
  ) {}

  get walked(): Member[] {
    return [...this.#members.values()];
  }

  walk({ name, namespace }: SharedService) {
    const { snapshot } = this.run;
    const release = snapshot.get(HelmRelease, namespace, name);
    if (!release) return undefined;
    const application = { kind: name, name, ...labelledApplication(release), namespace, release };
    return { application, members: getOrAdd(this.#members, release, () => membersOf(snapshot, application)) };
  }

  /** A service that is well is one line. One that is not vital makes its user no worse than a warning. */
  treeOf(service: SharedService, findings: Findings): ServiceTree {
    const { name, namespace, isVital } = service;
    const label = `Shared ${name} in ${namespace}`;
    const walked = this.walk(service);
    if (!walked) {
      const state = this.run.snapshot.isMissing(HelmRelease, namespace, name) ? 'has no release' : 'not read';
      return { node: { label, state, verdict: 'unknown', children: [] }, rootCauses: [] };
    }
    const { application, members } = walked;
    const { root, rootCauses } = getOrAdd(this.#trees, application.release, () =>
      treeOf(this.run, application, members, findings, !this.verbose),
    );
    const isFaulty = root.verdict === 'critical' || root.verdict === 'warning';
    const verdict = isFaulty ? (isVital ? root.verdict : 'warning') : 'ok';
    return {
      node: { label, state: root.state, verdict, children: isFaulty || this.verbose ? root.children : [] },
      rootCauses,
    };
  }
}
