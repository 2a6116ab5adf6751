import type { Report } from '../diagnosis/report.js';
import { kindIdOf } from '../resources/object.js';
import type { KubeObject } from '../resources/object.js';
import { installedVersion } from '../snapshot/installation.js';
import { Snapshot } from '../snapshot/snapshot.js';
import { BUNDLE_FORMAT, BUNDLE_VERSION, OBJECTS_FOLDER } from '../sources/dump/manifest.js';
import type { Manifest } from '../sources/dump/manifest.js';
import { compareText, groupBy, present } from '../support/collections.js';
import { formatTime } from '../support/time.js';
import { fileInPieces } from './file.js';
import type { BundleFile } from './file.js';
import { withoutOtherTenants } from './one-tenant.js';
import { toYaml } from './yaml-writer.js';

/** A name from a stranger's dump must not steer where `tar -x` writes. */
export const pathSegment = (name: string): string => name.replace(/[^\w.-]|^\./g, '_').slice(0, 253);

const REMOVED = [
  'Secrets were never read. Of ConfigMaps, only a few named keys of named objects are here.',
  'Each object keeps its metadata, its status and a fixed list of spec fields. All other fields were dropped.',
  'Helm and Package values, container arguments and environment values were dropped, except a few named facts such as versions and sizes.',
  'Cloud-init, other unlisted parts of VM templates and unknown annotations became tokens such as redacted-7: equal tokens were equal values.',
  'URLs lost their credentials, their queries and the tokens in their paths. Of the URL of a disk, only the host and the file are here.',
  'Messages have [redacted] where they quoted a dropped value or something in the form of a credential.',
];

/** The snapshot as its reader will get it: to the second, with no way to the author's kubeconfig, of one tenant under `-n`. */
export function toShare(snapshot: Snapshot, { namespace, name }: { namespace?: string; name?: string } = {}): Snapshot {
  const { objects, readings, kinds, origin, evidence } = snapshot;
  const shared = new Snapshot(
    objects,
    readings,
    {
      ...origin,
      name: name ?? origin.name,
      time: Date.parse(formatTime(origin.time)),
      clock: 'capture',
      target: undefined,
    },
    kinds,
    evidence,
  );
  const own = namespace ?? origin.namespace;
  return own ? withoutOtherTenants(shared, own) : shared;
}

const OBJECTS_A_PIECE = 50;

function* documents(objects: readonly KubeObject[]): Iterable<string> {
  for (let at = 0; at < objects.length; at += OBJECTS_A_PIECE) {
    const texts = objects.slice(at, at + OBJECTS_A_PIECE).map(toYaml);
    yield `${at > 0 ? '---\n' : ''}${texts.join('---\n')}`;
  }
}

/** One file for each namespace and kind. */
export function objectFiles(snapshot: Snapshot): BundleFile[] {
  const pathOf = (object: KubeObject) => {
    const folder = pathSegment(object.metadata.namespace || '_cluster');
    return `${OBJECTS_FOLDER}${folder}/${snapshot.kinds.get(kindIdOf(object))?.resource}.yaml`;
  };
  return [...groupBy(snapshot.objects, pathOf)]
    .sort(([a], [b]) => compareText(a, b))
    .map(([path, objects]) => fileInPieces(path, () => documents(objects)));
}

export const removedFrom = ({ namespace }: Pick<Report, 'namespace'>, hasLogs: boolean): string[] =>
  present([
    ...REMOVED,
    namespace &&
      `Objects of tenants other than ${namespace} were left out, and so were the platform's messages that name one.`,
    hasLogs
      ? 'Logs were scrubbed like messages, but a program may log anything: they cannot be fully redacted.'
      : 'No logs were collected.',
  ]);

export function manifestOf(snapshot: Snapshot, files: readonly BundleFile[], toolVersion: string): Manifest {
  const { name, time, kubernetesVersion, namespace, notes = [] } = snapshot.origin;
  return {
    format: BUNDLE_FORMAT,
    formatVersion: BUNDLE_VERSION,
    capturedAt: formatTime(time),
    toolVersion,
    cluster: { name, cozystackVersion: installedVersion(snapshot)?.text ?? null, kubernetesVersion },
    namespace,
    removed: removedFrom(
      { namespace },
      files.some(({ path }) => path.startsWith('logs/')),
    ),
    notes,
    readings: snapshot.readings,
    files: Object.fromEntries(files.map(({ path, sha256 }) => [path, sha256])),
  };
}
