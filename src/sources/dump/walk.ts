import { unique } from '../../support/collections.js';
import { DoctorError } from '../../support/errors.js';
import { listOf } from '../../support/words.js';
import { readBundle } from './bundle.js';
import type { BundleReader } from './bundle.js';
import { gunzipped, inMemory, packingOf, peek } from './bytes.js';
import type { Bytes } from './bytes.js';
import { NoObjects } from './errors.js';
import type { Clock, DumpContents } from './contents.js';
import { cozyreport } from './layouts/cozyreport.js';
import { crustGather } from './layouts/crust-gather.js';
import { textOf } from './layouts/layout.js';
import { troubleshoot } from './layouts/troubleshoot.js';
import { LimitError, LIMITS } from './limits.js';
import type { Budget } from './limits.js';
import type { DumpLogs } from './logs.js';
import { MANIFEST, parseManifest } from './manifest.js';
import { isNamedAsObjects, readPlain } from './plain.js';
import { tarTree, zipTree } from './trees.js';
import type { Tree } from './trees.js';

// A cozyreport may hold crust-gather snapshots, so it is looked for first.
const LAYOUTS = [cozyreport, troubleshoot, crustGather];
// Those inside a cozyreport are of other moments.
const NESTED_SNAPSHOT = /^snapshots\//;
// A pod's log may quote objects.
const LOG = /(^|\/)logs?(-[^/]*)?\.txt$|\.log(\.gz)?$/;

export interface Input {
  readonly name: string;
  readonly bytes: Bytes;
  /** Absent for what can be read only once. */
  readonly reopen?: () => Bytes;
  /** Its time, unless its content tells a better one. */
  readonly clock: Clock;
}

/** The part of a tree below one of its folders. `onMember` sees the time of each file that is read. */
function below(tree: Tree, root: string, onMember?: (modified: number) => void): Tree {
  const inside = (path: string) => path.slice(root.length);
  return {
    ...tree,
    paths: tree.paths.filter((path) => path.startsWith(root)).map(inside),
    async *members(isWanted) {
      for await (const member of tree.members((path) => path.startsWith(root) && isWanted(inside(path)))) {
        onMember?.(member.modified);
        yield { ...member, path: inside(member.path) };
      }
    },
  };
}

const only = (tree: Tree, isKept: (path: string) => boolean): Tree => ({
  ...tree,
  paths: tree.paths.filter(isKept),
  members: (isWanted) => tree.members((path) => isKept(path) && isWanted(path)),
});

const isLoss = (path: string, { holds }: NoObjects): boolean =>
  holds === 'objects' || (holds === 'unknown' && isNamedAsObjects(path));

/** Goes through files, folders and archives, and hands each to the reader that its content calls for. */
export class Walk {
  readonly bundles: BundleReader[] = [];
  /** How many dumps other than bundles were read. */
  dumps = 0;

  constructor(
    private readonly contents: DumpContents,
    private readonly budget: Budget,
    private readonly logs: DumpLogs,
  ) {}

  async file(input: Input, depth = 0): Promise<void> {
    const { name, clock, reopen } = input;
    this.budget.signal?.throwIfAborted();
    if (depth > LIMITS.wrappers) throw new LimitError(name, `is packed more than ${LIMITS.wrappers} levels deep`);
    const { head, bytes } = await peek(input.bytes);
    switch (packingOf(head)) {
      case 'gzip': {
        const again = reopen && (() => gunzipped(name, reopen()));
        return this.file({ name, clock, bytes: gunzipped(name, bytes, this.budget), reopen: again }, depth + 1);
      }
      case 'zip':
        return this.tree(await zipTree(name, bytes, this.budget), clock, depth);
      case 'tar': {
        const held = reopen ? [] : await inMemory(bytes);
        return this.tree(await tarTree(name, reopen ? bytes : held, reopen ?? (() => held), this.budget), clock, depth);
      }
      default:
        await readPlain(name, bytes, this.contents, this.logs.inline);
        this.#found(clock);
    }
  }

  async tree(tree: Tree, outer: Clock, depth = 0): Promise<void> {
    if (await this.#bundleIn(tree)) return;
    // Some packers write no times.
    const clockAt = (time: number): Clock => (time > 0 ? { time, source: tree.packed ? 'capture' : 'file' } : outer);
    for (const layout of LAYOUTS) {
      const [root, ...others] = unique(tree.paths.flatMap((path) => layout.mark.exec(path)?.[1] ?? []));
      if (root === undefined) continue;
      if (others.length > 0) {
        const nextStep = 'They may be of different clusters or times. Pass one of those folders to --from.';
        throw new DoctorError(`${tree.name} holds several dumps: ${listOf([root, ...others], 3)}.`, nextStep);
      }
      this.logs.addTree(only(below(tree, root), (path) => !NESTED_SNAPSHOT.test(path)));
      if (tree.paths.some((path) => !path.startsWith(root) && /\.(ya?ml|json)$/.test(path)))
        this.contents.losses.add(`only ${root} was read, and the files beside it need a --from of their own`);
      let newest = 0;
      const captured = await layout.read(
        below(tree, root, (time) => (newest = Math.max(newest, time))),
        this.contents,
      );
      return this.#found(
        captured === undefined ? clockAt(newest) : { time: captured, source: 'capture', isRecorded: true },
      );
    }
    this.logs.addTree(tree);
    await this.#looseFiles(tree, clockAt, depth);
  }

  async #bundleIn(tree: Tree): Promise<boolean> {
    const before = this.bundles.length;
    for await (const member of tree.members((path) => path === MANIFEST || path.endsWith(`/${MANIFEST}`))) {
      const manifest = parseManifest(tree.name, await textOf(member));
      const root = member.path.slice(0, -MANIFEST.length);
      if (!manifest) continue;
      const inside = below(tree, root);
      this.bundles.push(await readBundle(inside, manifest, this.contents.plan));
      // Only what the manifest vouches for.
      this.logs.addTree(only(inside, (path) => Object.hasOwn(manifest.files, path)));
      if (this.bundles.length > 1) break;
    }
    return this.bundles.length > before;
  }

  async #looseFiles(tree: Tree, clockAt: (time: number) => Clock, depth: number): Promise<void> {
    const before = this.dumps + this.bundles.length;
    const passedOver: { path: string; error: NoObjects }[] = [];
    for await (const { path, name, bytes, modified } of tree.members((path) => !LOG.test(path))) {
      await this.file({ name, bytes, clock: clockAt(modified) }, depth + 1).catch((error: unknown) => {
        if (!(error instanceof NoObjects)) throw error;
        passedOver.push({ path, error });
      });
    }
    const { losses } = this.contents;
    for (const { path, error } of passedOver)
      if (isLoss(path, error)) losses.add(`${path} was left out, as it ${error.problem}`);
    // A name without an ending may be a folder's.
    for (const path of tree.links.filter((one) => isNamedAsObjects(one) || !/\.\w+$/.test(one)))
      losses.add(`${path} was left out, as it is a link`);
    if (this.dumps + this.bundles.length > before) return;
    const [first, second] = passedOver;
    throw first && !second ? first.error : new NoObjects(tree.name, 'holds no file with Kubernetes objects');
  }

  #found(clock: Clock): void {
    this.dumps++;
    this.contents.dated(clock);
  }
}
