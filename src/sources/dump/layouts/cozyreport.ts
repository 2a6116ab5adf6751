import type { Kind } from '../../../resources/kind.js';
import { SYSTEM_NAMESPACE } from '../../../resources/labels.js';
import { imageVersion, parseVersion } from '../../../resources/version.js';
import { isRecord, unique } from '../../../support/collections.js';
import { parseTime } from '../../../support/time.js';
import { count } from '../../../support/words.js';
import { namespaceOf } from '../contents.js';
import type { DumpContents } from '../contents.js';
import type { RawObject } from '../text/objects.js';
import type { Member } from '../trees.js';
import { CollectedFiles, textOf } from './layout.js';
import type { Layout } from './layout.js';

const OBJECTS = /^(kubernetes|flux|cert-manager|cozystack\/configs)\/.*\.yaml$/;
const SNAPSHOT = /^snapshots\/[^/]+\/host\//;
// Kinds of which the script saves only the objects that look unhealthy.
const SELECTED = new Set([
  ...['helmreleases', 'packages', 'packagesources', 'virtualmachines', 'virtualmachineinstances'],
  ...['pods', 'persistentvolumeclaims', 'nodes', 'namespaces', 'services'],
]);
const EVENT_LINE = /^([^\t\n]*)\t([^\t\n/]*)\/(\w+)\/([^\t\n]+)\t([^\t\n]*)\t/gm;

/** Time, object, reason and message, separated by tabs. A message may span lines. */
function eventsIn(text: string): RawObject[] {
  const starts = [...text.matchAll(EVENT_LINE)];
  return starts.map(({ 0: lead, 1: time, 2: namespace, 3: kind, 4: name, 5: reason, index }, position) => ({
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { name: `${name}.${position}`, namespace: namespace || 'default' },
    type: 'Warning',
    reason,
    message: text.slice(index + lead.length, starts[position + 1]?.index).trim(),
    involvedObject: { kind, name, ...(namespace && { namespace }) },
    ...(parseTime(time) !== undefined && { lastTimestamp: time }),
  }));
}

/** Up to v1.6.2 the script records no version, but the platform's source may be pinned by tag. */
function versionInSource(raw: RawObject): string | undefined {
  if (
    raw.kind !== 'OCIRepository' ||
    namespaceOf(raw) !== SYSTEM_NAMESPACE ||
    raw.metadata.name !== 'cozystack-platform'
  )
    return undefined;
  const tag = isRecord(raw.spec) && isRecord(raw.spec.ref) ? raw.spec.ref.tag : undefined;
  return typeof tag === 'string' ? parseVersion(tag)?.text : undefined;
}

const selection = ({ plural }: Kind) =>
  ({ state: 'partial', reason: `cozyreport saves only unhealthy ${plural}` }) as const;

async function readObjects(member: Member, files: CollectedFiles, contents: DumpContents): Promise<void> {
  const remarks = await files.read(member, {
    object(raw) {
      const kind = contents.add(raw);
      if (kind) contents.state(kind, { state: 'partial', reason: `cozyreport saved only some ${kind.resource}` });
      contents.versions.cozystackVersion ??= versionInSource(raw);
    },
  });
  const listed = contents.kinds.find(({ plural }) => member.path === `flux/${plural}.yaml`);
  if (!listed || !remarks) return;
  if (remarks.documents > 0 && remarks.errors.length === 0) contents.listedWhole(listed);
  else if (remarks.errors.some((line) => line.includes("doesn't have a resource type")))
    contents.state(listed, { state: 'absent' });
  else contents.state(listed, { state: 'unreadable', reason: `cozyreport could not list ${listed.resource}` });
}

/** The archive of Cozystack's hack/cozyreport.sh. */
export const cozyreport: Layout = {
  mark: /^(.*\/|)(?:kubernetes\/helmreleases\.txt|cozystack\/image\.txt|kubernetes\/helmreleases\/[^/]+\/[^/]+\/hr\.yaml)$/,

  async read(tree, contents) {
    contents.selective = true;
    const files = new CollectedFiles();
    let captured: number | undefined;
    const facts = new Map<string, (text: string) => void>([
      ['summary.txt', (text) => (captured = parseTime(/^Generated: (\S+)/m.exec(text)?.[1]))],
      [
        'cozystack/image.txt',
        (text) =>
          (contents.versions.cozystackVersion = imageVersion(text.trim())?.text ?? contents.versions.cozystackVersion),
      ],
      [
        'kubernetes/version.txt',
        (text) => (contents.versions.kubernetesVersion = /^Server Version: (v\S+)/m.exec(text)?.[1]),
      ],
      ['kubernetes/events-warnings.txt', (text) => eventsIn(text).forEach((event) => contents.add(event))],
    ]);
    for await (const member of tree.members((path) => OBJECTS.test(path) || facts.has(path))) {
      if (facts.has(member.path)) facts.get(member.path)?.(await textOf(member));
      else await readObjects(member, files, contents);
    }
    for (const kind of contents.kinds) if (SELECTED.has(kind.plural)) contents.state(kind, selection(kind));
    files.report(contents);
    // They were taken at other times than the report, so mixing them in would show a cluster that never was.
    const snapshots = unique(tree.paths.flatMap((path) => SNAPSHOT.exec(path)?.[0] ?? []));
    if (snapshots.length > 0) {
      contents.notes.push(
        `The report also holds ${count(snapshots.length, 'crust-gather snapshot')} with more in them. To read one, unpack it and pass a folder such as ${snapshots[0]} to --from.`,
      );
    }
    return captured;
  },
};
