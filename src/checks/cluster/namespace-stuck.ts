import { awaitedBy, DELETION_THRESHOLDS } from '../../facts/cluster/deletions.js';
import { isBuiltInFinalizer, KAMAJI } from '../../facts/cluster/finalizers.js';
import { CONTROLLER_NEEDS } from '../../facts/pods/workloads.js';
import { restoreStep } from '../../remedies/cluster/finalizers.js';
import { describe, list } from '../../remedies/reads.js';
import { destructive, step } from '../../remedies/step.js';
import { conditionIf, describeCondition } from '../../resources/conditions.js';
import { APIService } from '../../resources/kinds/cluster.js';
import { Namespace } from '../../resources/kinds/core.js';
import { Node } from '../../resources/kinds/node.js';
import { EtcdCluster } from '../../resources/kinds/tenant-clusters.js';
import { labelOf } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { unique } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { holdUpsOf } from '../../verdicts/cluster/deletions.js';
import { etcdLinks, keeperLinks } from '../../verdicts/cluster/finalizers.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { defineCheck } from '../check.js';

const MOST_TYPES_LISTED = 3;

/** What the namespace controller's conditions name. They speak of kinds that the doctor never reads, too. */
function obstaclesOf(namespace: Namespace) {
  const wordsIn = (type: string, pattern: RegExp) => [
    ...(conditionIf(namespace, type, 'True')?.message ?? '').matchAll(pattern),
  ];
  return {
    apis: unique(
      wordsIn('NamespaceDeletionDiscoveryFailure', /(?<=\s)([a-z0-9.-]+)\/(v\d\w*):/g).map(
        ([, group, version]) => `${version}.${group}`,
      ),
    ),
    // A core type is written with a bare dot: `pods. has 2 resource instances`.
    types: wordsIn('NamespaceContentRemaining', /(?<=\s)(\S+?)\.? has \d+ resource/g).map(([, type = '']) => type),
    finalizers: wordsIn('NamespaceFinalizersRemaining', /(?<=\s)(\S+) in \d+ resource/g).map(
      ([, finalizer = '']) => finalizer,
    ),
  };
}

export const namespaceStuck = defineCheck({
  id: 'namespace-stuck',
  area: 'cluster',
  title: 'A namespace stays Terminating',
  explanation: {
    detects:
      'A namespace that has long been Terminating, with the resource types, finalizers and unavailable APIs that its conditions name.',
    why: "The tenant's release cannot finish uninstalling, its name cannot be used again, and what is left may still hold storage and addresses.",
    lookAlikes: 'A deletion that began minutes ago and shows no error.',
    remedy:
      'Restore the API or the controller that it waits for. If a controller is gone for good, remove its one finalizer from the objects that carry it.',
    never:
      "Do not empty the Namespace's own finalizers through /finalize: its objects stay in etcd, unseen, and return with the next namespace of that name.",
  },
  examines: [need(Namespace)],
  consults: [need(Node), need(EtcdCluster), ...CONTROLLER_NEEDS],
  thresholds: DELETION_THRESHOLDS,
  subjects: ({ snapshot }) => snapshot.all(Namespace),
  examine(namespace, { snapshot, age, ago, limits }) {
    const { name, deletionTimestamp, finalizers: own = [] } = namespace.metadata;
    if (!deletionTimestamp) return undefined;
    const { apis, types, finalizers } = obstaclesOf(namespace);
    const foreign = [...finalizers, ...own].filter((finalizer) => !isBuiltInFinalizer(finalizer));
    const reported = (namespace.status?.conditions ?? []).filter(({ status }) => status === 'True');
    const showsError = reported.some(({ type }) => type?.endsWith('Failure'));
    if (age(deletionTimestamp) < limits.stuck && !showsError) return undefined;
    const reason =
      apis.length > 0
        ? `: discovery fails for ${listOf(apis, 1)}`
        : types.length > 0
          ? `: it still holds ${listOf(types, 2)}`
          : '';
    const columns = 'custom-columns=NAME:.metadata.name,FINALIZERS:.metadata.finalizers';
    return {
      severity: 'warning',
      summary: `Namespace ${name} has been Terminating for ${ago(deletionTimestamp)}${reason}.`,
      since: deletionTimestamp,
      grace: limits.stuck,
      evidence: [
        ...reported.map(describeCondition),
        own.length > 0 && `Its own finalizers: ${own.join(', ')}.`,
        reported.length === 0 && 'No condition names an obstacle; kube-controller-manager may not be running.',
      ],
      causes: [
        ...apis.map((api) => findingsOn(APIService.ref(undefined, api), 'apiservice-unavailable')),
        ...holdUpsOf(awaitedBy(namespace, snapshot), snapshot),
        ...foreign.flatMap((finalizer) => keeperLinks(finalizer)),
        ...(foreign.some((finalizer) => KAMAJI.test(finalizer))
          ? etcdLinks(snapshot, labelOf(namespace, 'namespace.cozystack.io/etcd'))
          : []),
      ],
      remedy: [
        apis.length > 0 &&
          step(
            `Repair ${listOf(apis, 2)}. The deletion of namespace ${name} then goes on by itself.`,
            list('apiservices')``,
          ),
        ...types
          .slice(0, MOST_TYPES_LISTED)
          .map((type) =>
            step(`See which ${type} are left in ${name}, and their finalizers.`, list(type, name)`-o ${columns}`),
          ),
        ...foreign.map(restoreStep),
        foreign.length > 0 &&
          destructive(
            `Remove that controller's one finalizer from each object in ${name} that carries it. Its cleanup is skipped.`,
            undefined,
            { onlyIf: `the controller of ${listOf(foreign, 2)} is gone for good` },
          ),
        apis.length + types.length === 0 && step(`Read the conditions of namespace ${name}.`, describe(namespace)),
      ],
    };
  },
});
