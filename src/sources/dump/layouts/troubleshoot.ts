import type { Kind } from '../../../resources/kind.js';
import type { DumpContents } from '../contents.js';
import type { Tree } from '../trees.js';
import { CollectedFiles, textOf } from './layout.js';
import type { Layout } from './layout.js';

const LIST = /^cluster-resources\/(custom-resources\/)?([^/]+?)(?:\/([^/]+))?\.json$/;
const DEFINITIONS = 'cluster-resources/custom-resource-definitions.json';
const DEFINITION = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };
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

/** An empty custom kind leaves no file, so the definitions and the recorded errors tell what its absence means. */
function judgeCustomKinds(tree: Tree, defined: ReadonlySet<string>, errors: string, contents: DumpContents): void {
  if (defined.size === 0) return;
  const collected = tree.paths.flatMap((path) => /^cluster-resources\/pods\/([^/]+)\.json$/.exec(path)?.[1] ?? []);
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
    let errors = '';
    const isWanted = (path: string) =>
      path === DEFINITIONS || CUSTOM_ERRORS.test(path) || listAt(path, kinds) !== undefined;
    for await (const member of tree.members(isWanted)) {
      const list = listAt(member.path, kinds);
      if (member.path === DEFINITIONS) {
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
    judgeCustomKinds(tree, defined, errors, contents);
    files.report(contents);
    return undefined;
  },
};
