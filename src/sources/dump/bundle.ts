import { SnapshotBuilder } from '../../snapshot/builder.js';
import type { Scrape } from '../../snapshot/evidence.js';
import { planReads } from '../../snapshot/needs.js';
import type { ReadPlan } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { DoctorError } from '../../support/errors.js';
import { inMemory } from './bytes.js';
import { namespaceOf, requireNamespace } from './contents.js';
import { limitLength } from './text/splitter.js';
import { damagedBundle, METRICS_FILE, OBJECTS_FOLDER } from './manifest.js';
import type { Manifest } from './manifest.js';
import { parseScrapes } from './stored-metrics.js';
import { DocumentReader } from './text/documents.js';
import { ObjectFinder } from './text/objects.js';
import type { Tree } from './trees.js';
import { sha256 } from '../../support/sha256.js';

/** Turns a bundle's files back into the Snapshot that they were written from. */
export class BundleReader {
  scrapes: readonly Scrape[] = [];
  readonly #builder: SnapshotBuilder;
  readonly #unread: Set<string>;
  readonly #namespaces = new Set<string>();

  constructor(
    private readonly name: string,
    private readonly manifest: Manifest,
    plan: ReadPlan,
  ) {
    const { namespace } = manifest;
    if (namespace && plan.namespace && plan.namespace !== namespace)
      throw new DoctorError(`${name} is a bundle of the namespace ${namespace} alone.`, 'Leave out -n.');
    this.#builder = new SnapshotBuilder(namespace ? planReads(plan.needs, namespace) : plan);
    this.#unread = new Set(Object.keys(manifest.files));
  }

  add(path: string, content: string | Buffer): void {
    if (sha256(content) !== this.manifest.files[path])
      throw damagedBundle(this.name, `${path} does not match its checksum`);
    this.#unread.delete(path);
    if (path === METRICS_FILE) {
      const scrapes = parseScrapes(content.toString());
      if (!scrapes) throw damagedBundle(this.name, `${path} holds no valid metrics`);
      this.scrapes = scrapes;
    }
    if (!path.startsWith(OBJECTS_FOLDER)) return;
    const finder = new ObjectFinder({
      object: (raw) => {
        this.#namespaces.add(raw.kind === 'Namespace' ? raw.metadata.name : namespaceOf(raw));
        this.#builder.add(raw);
      },
    });
    const reader = new DocumentReader(`${path} in ${this.name}`, finder);
    reader.write(content.toString());
    reader.end();
  }

  finish(now?: number): Snapshot {
    const [missing] = this.#unread;
    if (missing) throw damagedBundle(this.name, `${missing} is missing`);
    const { cluster, namespace, notes, capturedAt, readings } = this.manifest;
    if (!namespace) requireNamespace(this.name, this.#builder.plan.namespace, this.#namespaces);
    this.#builder.recordAll(readings, ({ resource }) => `the bundle did not record ${resource}`);
    return this.#builder.finish({
      source: 'dump',
      name: cluster.name,
      time: now ?? Date.parse(capturedAt),
      clock: now === undefined ? 'capture' : 'flag',
      notes,
      ...(namespace && { namespace }),
      ...(cluster.kubernetesVersion && { kubernetesVersion: cluster.kubernetesVersion }),
      ...(cluster.cozystackVersion && { cozystackVersion: cluster.cozystackVersion }),
    });
  }
}

export async function readBundle(tree: Tree, manifest: Manifest, plan: ReadPlan): Promise<BundleReader> {
  const reader = new BundleReader(tree.name, manifest, plan);
  for await (const { path, name, bytes } of tree.members((path) => Object.hasOwn(manifest.files, path))) {
    let size = 0;
    // One file holds all objects of a kind in a namespace, or the whole report.
    reader.add(path, Buffer.concat(await inMemory(bytes, (more) => limitLength(name, (size += more) / 4))));
  }
  return reader;
}
