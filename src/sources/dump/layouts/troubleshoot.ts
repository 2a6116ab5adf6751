import type { Kind } from '../../../resources/kind.js';
import { getOrAdd } from '../../../support/collections.js';
import { listOf } from '../../../support/words.js';
import type { DumpContents } from '../contents.js';
import type { Member, Tree } from '../trees.js';
import { CollectedFiles, textOf } from './layout.js';
import type { Layout } from './layout.js';

const LIST = /^cluster-resources\/(custom-resources\/)?([^/]+?)(?:\/([^/]+))?\.json$/;
const DEFINITIONS = 'cluster-resources/custom-resource-definitions.json';
const DEFINITION = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };
const NAMESPACES = 'cluster-resources/namespaces.json';
const NAMESPACE = { apiVersion: 'v1', kind: 'Namespace' };
const CUSTOM_ERRORS = /^cluster-resources\/custom-resources(?:\/custom-resources)?-errors\.json$/;
const SHORT_NAMES: Record<string, string> = {
  pvcs: 'persistentvolumeclaims',
  pvs: 'persistentvolumes',
  ingress: 'ingresses',
  resourcequota: 'resourcequotas',
};
// Served by Kubernetes or Cozystack itself, so no definition tells of them.
const BUILT_IN =
  /^([a-z]*|(admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|metrics|networking|node|scheduling|storage)\.k8s\.io|(apps|core)\.cozystack\.io)$/;

function listAt(path: string, kinds: readonly Kind[]): { kind: Kind; namespace: string } | undefined {
  const [, custom, name = '', namespace = ''] = LIST.exec(path) ?? [];
  const plain = name.replaceAll('-', '');
  const plural = SHORT_NAMES[plain] ?? plain;
  const kind = kinds.find((one) =>
    custom ? one.resource === name : one.plural === plural && BUILT_IN.test(one.group),
  );
  return kind && Boolean(namespace) !== Boolean(kind.clusterScoped) ? { kind, namespace } : undefined;
}

/** Each namespace that was collected has a list of pods, even an empty one. */
const collectedIn = ({ paths }: Tree) =>
  new Set(paths.flatMap((path) => /^cluster-resources\/pods\/([^/]+)\.json$/.exec(path)?.[1] ?? []));

/** The kind whose failed reads a file such as `deployments-errors.json` lists. */
function failedAt(path: string, kinds: readonly Kind[]): Kind | undefined {
  const stem = /^(cluster-resources\/[^/]+)-errors\.json$/.exec(path)?.[1];
  return stem ? (listAt(`${stem}.json`, kinds) ?? listAt(`${stem}/any.json`, kinds))?.kind : undefined;
}

interface Namespaces {
  readonly names: readonly string[];
  /** False if the collector was given namespaces, or could not list them. */
  readonly areAll: boolean;
}

async function readNamespaces(member: Member, files: CollectedFiles, contents: DumpContents): Promise<Namespaces> {
  const names: string[] = [];
  const read = await files.read(
    member,
    { object: (raw) => void (names.push(raw.metadata.name), contents.add(raw)) },
    NAMESPACE,
  );
  // Namespaces that were asked for by name come as an array. Old releases write all of them so too.
  return { names, areAll: Boolean(read?.lists) || names.includes('kube-public') };
}

/** Its author's rights or its spec may have reached only some namespaces. */
function markUncollected(tree: Tree, { names, areAll }: Namespaces, contents: DumpContents): void {
  const { kinds } = contents;
  const collected = collectedIn(tree);
  const uncollected = names.filter((one) => !collected.has(one)).sort();
  const listed = new Map<Kind, Set<string>>();
  for (const path of tree.paths) {
    const list = listAt(path, kinds);
    if (list && BUILT_IN.test(list.kind.group)) getOrAdd(listed, list.kind, () => new Set()).add(list.namespace);
  }
  const reasonFor = (kind: Kind) => {
    if (uncollected.length > 0) return `the dump did not collect ${listOf(uncollected, 3)}`;
    if (!areAll)
      return `the dump collected ${collected.size > 0 ? `only ${listOf([...collected].sort(), 3)}` : 'no namespace'}`;
    const lacking = [...collected].filter((one) => listed.get(kind)?.has(one) === false);
    return lacking.length > 0 && `the dump holds no ${kind.resource} of ${listOf(lacking, 3)}`;
  };
  for (const kind of kinds) {
    if (kind.id === NAMESPACE.kind && areAll) contents.listedWhole(kind);
    const reason = (!kind.clusterScoped || kind.id === NAMESPACE.kind) && reasonFor(kind);
    if (reason) contents.state(kind, { state: 'partial', reason });
  }
}

/** An empty custom kind leaves no file, so the definitions and the recorded errors tell what its absence means. */
function judgeCustomKinds(tree: Tree, defined: ReadonlySet<string>, errors: string, contents: DumpContents): void {
  if (defined.size === 0) return;
  const collected = collectedIn(tree);
  // Old releases and narrow specs collect no custom resources at all.
  const wereRead = tree.paths.some((path) => path.startsWith('cluster-resources/custom-resources/'));
  for (const kind of contents.kinds.filter(({ group }) => !BUILT_IN.test(group))) {
    if (!defined.has(kind.resource)) contents.state(kind, { state: 'absent' });
    else if (errors.includes(kind.resource))
      contents.state(kind, { state: 'unreadable', reason: `the dump's author could not list ${kind.resource}` });
    else if (wereRead) for (const namespace of collected) contents.listedIn(kind, namespace);
  }
}

/** A support bundle of troubleshoot.sh: one list for each kind and namespace. */
export const troubleshoot: Layout = {
  mark: /^(.*\/|)cluster-resources\/(?:namespaces\.json|nodes\.json|(?:pods|custom-resources)\/.*\.json)$/,

  async read(tree, contents) {
    const files = new CollectedFiles();
    const { kinds } = contents;
    const defined = new Set<string>();
    let namespaces: Namespaces | undefined;
    const failed = new Set<Kind>();
    let errors = '';
    const isWanted = (path: string) =>
      [DEFINITIONS, NAMESPACES].includes(path) ||
      CUSTOM_ERRORS.test(path) ||
      (listAt(path, kinds) ?? failedAt(path, kinds)) !== undefined;
    for await (const member of tree.members(isWanted)) {
      const list = listAt(member.path, kinds);
      const failedKind = failedAt(member.path, kinds);
      if (failedKind) {
        if ((await textOf(member)).includes('"')) failed.add(failedKind);
      } else if (member.path === NAMESPACES) {
        namespaces = await readNamespaces(member, files, contents);
      } else if (member.path === DEFINITIONS) {
        await files.read(
          member,
          { object: (raw) => void (defined.add(raw.metadata.name), contents.add(raw)) },
          DEFINITION,
        );
      } else if (!list) errors += await textOf(member);
      else if ((await files.read(member, { object: (raw) => contents.add(raw) }, list.kind))?.documents) {
        contents.listedIn(list.kind, list.namespace);
      } else {
        errors += ` ${list.kind.resource}`;
        contents.state(list.kind, { state: 'partial', reason: `some ${list.kind.resource} in the dump are damaged` });
      }
    }
    for (const kind of failed)
      contents.state(kind, { state: 'partial', reason: `the dump's author could not list all ${kind.resource}` });
    markUncollected(tree, namespaces ?? { names: [], areAll: false }, contents);
    judgeCustomKinds(tree, defined, errors, contents);
    files.report(contents);
    return undefined;
  },
};
