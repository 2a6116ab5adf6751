import { expectedHash, serversOf, shapesOf, shortHash, stampOf } from '../../facts/platform/api-config.js';
import { API, componentOf, componentVersion, CONTROLLER, SYSTEM_DEPLOYMENTS } from '../../facts/platform/components.js';
import { SHARDS_NEED, shardsOf } from '../../facts/releases/shards.js';
import type { Shard } from '../../facts/releases/shards.js';
import type { Run } from '../../facts/run.js';
import { isReady } from '../../resources/conditions.js';
import { ApplicationDefinition, Package, PackageSource } from '../../resources/kinds/cozystack.js';
import {
  ArtifactGenerator,
  ExternalArtifact,
  GitRepository,
  OCIRepository,
} from '../../resources/kinds/flux-sources.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { SYSTEM_NAMESPACE } from '../../resources/labels.js';
import { runningAttempt } from '../../resources/release-state.js';
import { OPERATOR_NEED } from '../../snapshot/installation.js';
import { need } from '../../snapshot/needs.js';
import type { Need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { count, listOf } from '../../support/words.js';
import type { View } from '../diagnose.js';
import type { Section } from '../report.js';

const NOT_READ = 'not read';
const SYSTEM = { namespace: SYSTEM_NAMESPACE };
const API_PODS = need(Pod, SYSTEM);

const COUNTED: readonly (readonly [label: string, ...needs: Need[]])[] = [
  ['Sources', need(OCIRepository, SYSTEM), need(GitRepository, SYSTEM)],
  ['Generators', need(ArtifactGenerator, SYSTEM)],
  ['Artifacts', need(ExternalArtifact, SYSTEM)],
  ['PackageSources', need(PackageSource)],
  ['Packages', need(Package)],
];

const knows = (snapshot: Snapshot, wanted: Need) => snapshot.knowsAll(wanted.kind, wanted);

function readiness(snapshot: Snapshot, needs: readonly Need[]): string {
  const objects = needs.flatMap(({ kind, namespace }) => snapshot.inNamespace(kind, namespace));
  const unread = needs.filter((wanted) => !knows(snapshot, wanted)).map(({ kind }) => kind.plural);
  if (objects.length === 0) return unread.length > 0 ? NOT_READ : 'none';
  const unready = objects.filter((object) => !isReady(object)).map(({ metadata }) => metadata.name);
  return present([
    `${objects.length - unready.length} of ${objects.length} Ready`,
    unready.length > 0 && `not Ready: ${listOf(unready, 2)}`,
    unread.length > 0 && `${listOf(unread)} ${NOT_READ} in full`,
  ]).join('; ');
}

function versions({ snapshot, version }: Run): string {
  const others = [API, CONTROLLER].map((ref) => {
    const own = componentVersion(componentOf(snapshot, ref))?.text;
    return own && own !== version?.text && `${ref.name} ${own}`;
  });
  return present([version?.text ?? (knows(snapshot, OPERATOR_NEED) ? 'unknown' : NOT_READ), ...others]).join('; ');
}

function definitions(snapshot: Snapshot): string {
  const { length } = snapshot.all(ApplicationDefinition);
  if (snapshot.knowsAll(ApplicationDefinition)) return length > 0 ? String(length) : 'none';
  return length > 0 ? `at least ${length}; ${NOT_READ} in full` : NOT_READ;
}

function agreement(snapshot: Snapshot, stamp: string): string {
  if (!snapshot.knowsAll(ApplicationDefinition)) return 'was not compared';
  if (shapesOf(snapshot, stamp).length > 0) return 'matches the definitions';
  const expected = expectedHash(snapshot);
  return expected.doubt === undefined ? `should be ${shortHash(expected.hash)}` : 'cannot be verified';
}

function configHash(snapshot: Snapshot): string {
  const api = componentOf(snapshot, API);
  if (!api) return knows(snapshot, SYSTEM_DEPLOYMENTS) ? `no Deployment ${API.name}` : NOT_READ;
  const stamp = stampOf(api);
  if (!stamp) return 'not stamped';
  const servers = serversOf(snapshot);
  const current = servers.filter(({ hash }) => hash === stamp).length;
  const pods = knows(snapshot, API_PODS) ? `on ${current} of ${count(servers.length, 'pod')}` : `pods ${NOT_READ}`;
  return `${shortHash(stamp)} ${agreement(snapshot, stamp)}; ${pods}`;
}

function shardTable(shards: readonly Shard[], { snapshot, namespace }: Run): Section {
  const isCounted = !namespace && (snapshot.knowsAll(HelmRelease) || snapshot.coverage(HelmRelease).byNamespace);
  return {
    title: 'Shards',
    type: 'table',
    headings: ['name', 'state', 'releases', 'busy workers'],
    rows: shards.map(({ deployment, isUp, releases, workers }) => [
      deployment.metadata.name,
      isUp ? 'up' : 'down',
      isCounted ? String(releases.length) : NOT_READ,
      isCounted ? `${releases.filter(runningAttempt).length} of ${workers}` : NOT_READ,
    ]),
  };
}

function sectionsOf(run: Run): Section[] {
  const { snapshot } = run;
  const shards = shardsOf(snapshot);
  const fields = present<readonly [string, string]>([
    ['Version', versions(run)],
    ...COUNTED.map(([label, ...needs]) => [label, readiness(snapshot, needs)] as const),
    ['Definitions', definitions(snapshot)],
    ['Config hash', configHash(snapshot)],
    shards.length === 0 && ['Shards', knows(snapshot, SHARDS_NEED) ? 'none' : NOT_READ],
  ]);
  return present<Section>([
    { title: 'Platform', type: 'fields', fields },
    shards.length > 0 && shardTable(shards, run),
  ]);
}

export const platformView: View = {
  needs: [
    ...COUNTED.flatMap(([, ...needs]) => needs),
    need(ApplicationDefinition),
    SYSTEM_DEPLOYMENTS,
    API_PODS,
    SHARDS_NEED,
    need(HelmRelease),
  ],
  open: (run) => ({ focus: { areas: ['platform'] }, sections: () => sectionsOf(run) }),
};
