import type { Kind } from '../../../resources/kind.js';
import { isRecord } from '../../../support/collections.js';
import { parseTime } from '../../../support/time.js';
import type { DumpContents } from '../contents.js';
import type { ObjectType, RawObject } from '../text/objects.js';
import { CollectedFiles, textOf } from './layout.js';
import type { Layout } from './layout.js';

const OBJECT = /^(?:namespaces\/[^/]+|cluster)\/(?:([^/]+)-)?(v\d[a-z0-9]*)\/([^/]+)\/[^/]+\.yaml$/;
const DISCOVERY = { apiVersion: 'apidiscovery.k8s.io/v2', kind: 'APIGroupDiscovery' };

const recordsIn = (list: unknown) => (Array.isArray(list) ? list.filter(isRecord) : []);

function markAbsent(groups: readonly RawObject[], contents: DumpContents): void {
  const versions = groups.flatMap((group) =>
    recordsIn(group.versions).map((version) => ({ group: group.metadata.name, version })),
  );
  const served = new Set(
    versions.flatMap(({ group, version }) =>
      recordsIn(version.resources).map(({ resource }) => `${String(resource)}.${group}`),
    ),
  );
  // An aggregated API that is down is listed without its resources.
  const stale = new Set(versions.filter(({ version }) => version.freshness === 'Stale').map(({ group }) => group));
  if (served.size === 0) return;
  for (const kind of contents.kinds) {
    if (kind.group && !served.has(kind.resource) && !stale.has(kind.group)) contents.state(kind, { state: 'absent' });
  }
}

/** One object a file. It takes every kind, but stops at a deadline, so a kind that it lacks is unknown. */
export const crustGather: Layout = {
  mark: /^(.*\/|)(?:collected\.timestamp|cluster\/v1\/(?:namespace|node)\/[^/]+\.yaml)$/,

  async read(tree, contents) {
    const files = new CollectedFiles();
    const kinds = new Map(contents.kinds.map((kind) => [`${kind.group}/${kind.kind.toLowerCase()}`, kind]));
    const typeAt = (path: string): [Kind, ObjectType] | undefined => {
      const [, group = '', version = '', name] = OBJECT.exec(path) ?? [];
      const kind = kinds.get(`${group}/${name}`);
      return kind && [kind, { apiVersion: group ? `${group}/${version}` : version, kind: kind.kind }];
    };
    const damaged = new Set<Kind>();
    const found = new Map<Kind, Set<string>>();
    let captured: number | undefined;
    const isWanted = (path: string) =>
      ['collected.timestamp', 'apis.json', 'version.yaml'].includes(path) || typeAt(path) !== undefined;
    for await (const member of tree.members(isWanted)) {
      const [kind, type] = typeAt(member.path) ?? [];
      if (kind) {
        if (!(await files.read(member, { object: (raw) => contents.add(raw) }, type))?.documents) damaged.add(kind);
        found.set(kind, (found.get(kind) ?? new Set<string>()).add(member.path.split('/')[1] ?? ''));
      } else if (member.path === 'apis.json') {
        const groups: RawObject[] = [];
        await files.read(member, { object: (raw) => groups.push(raw) }, DISCOVERY);
        markAbsent(groups, contents);
      } else if (member.path === 'version.yaml') {
        contents.versions.kubernetesVersion = /^gitVersion: "?(v[\w.+-]+)/m.exec(await textOf(member))?.[1];
      } else {
        const [, day, time] = /(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)/.exec(await textOf(member)) ?? [];
        captured = parseTime(`${day}T${time}Z`);
      }
    }
    for (const [kind, namespaces] of found) {
      if (damaged.has(kind))
        contents.state(kind, { state: 'partial', reason: `some ${kind.resource} in the dump are damaged` });
      else for (const namespace of namespaces) contents.listedIn(kind, namespace);
    }
    files.report(contents);
    return captured;
  },
};
