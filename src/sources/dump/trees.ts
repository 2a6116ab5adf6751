import type { Dirent } from 'node:fs';
import { readdir, readlink, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import type { Entry, ZipFile } from 'yauzl';
import { fileBytes, inMemory, named } from './bytes.js';
import type { Bytes } from './bytes.js';
import { unreadable } from './errors.js';
import { limitGrowth } from './limits.js';
import type { Budget } from './limits.js';
import { wholeTar } from './tar-blocks.js';

export interface Member {
  /** Inside the tree, with forward slashes. */
  readonly path: string;
  /** For messages. */
  readonly name: string;
  readonly modified: number;
  /** Valid until the next member is asked for. */
  readonly bytes: Bytes;
}

/** The regular files of a folder or an archive. Links are left out, and nothing is written to disk. */
export interface Tree {
  readonly name: string;
  readonly packed: boolean;
  readonly paths: readonly string[];
  /** The paths of symbolic links that may lead out of the tree. None is followed. */
  readonly links: readonly string[];
  members(isWanted: (path: string) => boolean): AsyncIterable<Member> | Iterable<Member>;
}

const LONGEST_PATH = 4096;
// What version control, macOS and editors leave beside people's files.
const isLitter = (path: string) => path.length > LONGEST_PATH || /(^|\/)(\.[^./]|__MACOSX\/)|~$/.test(path);
const tidy = (path: string) => path.replaceAll('\\', '/').replace(/^(\.?\/)+/, '');

function leadsOut(link: string, target: string): boolean {
  const path = posix.join(posix.dirname(link), target);
  return posix.isAbsolute(target) || /^\.\.(\/|$)/.test(path) || isLitter(path);
}

export async function folderTree(folder: string, budget: Budget): Promise<Tree> {
  const paths: string[] = [];
  const links: string[] = [];
  const folders = [''];
  for (const inner of folders) {
    const entries: Dirent[] = await readdir(join(folder, inner), { withFileTypes: true }).catch((error: unknown) => {
      throw unreadable(join(folder, inner), error);
    });
    budget.countEntries(folder, entries.length);
    for (const entry of entries.filter(({ name }) => !isLitter(name))) {
      const path = inner + entry.name;
      if (entry.isDirectory()) folders.push(`${path}/`);
      else if (entry.isFile()) paths.push(path);
      else if (entry.isSymbolicLink() && leadsOut(path, await readlink(join(folder, path)))) links.push(path);
    }
  }
  return {
    name: folder,
    packed: false,
    paths: paths.sort(),
    links,
    async *members(isWanted) {
      for (const path of paths.filter(isWanted)) {
        const name = join(folder, path);
        const { mtimeMs } = await stat(name).catch((error: unknown) => {
          throw unreadable(name, error);
        });
        yield { path, name, modified: mtimeMs, bytes: fileBytes(name) };
      }
    },
  };
}

async function* tarEntries(name: string, bytes: Bytes) {
  const extract = (await import('tar-stream')).default.extract();
  const source = Readable.from(wholeTar(name, bytes)).on('error', (error) => extract.destroy(error));
  source.pipe(extract);
  try {
    for await (const entry of extract) {
      const { type, size = 0, mtime } = entry.header;
      const path = tidy(entry.header.name);
      // The archive reports the same failure.
      entry.on('error', () => undefined);
      const member = {
        path,
        name: `${path} in ${name}`,
        modified: mtime?.getTime() ?? 0,
        // Not the stream's own iterator: leaving that early would end the whole archive.
        bytes: named(name, () => {
          const chunks = (entry as AsyncIterable<Buffer>)[Symbol.asyncIterator]();
          return { [Symbol.asyncIterator]: () => ({ next: () => chunks.next() }) };
        }),
      };
      const isLink = type === 'symlink' && !isLitter(path) && leadsOut(path, entry.header.linkname ?? '/');
      yield { member, size, isFile: type === 'file' && !isLitter(path), isLink };
      entry.resume();
    }
  } catch (error) {
    throw unreadable(name, error);
  } finally {
    source.destroy();
  }
}

/** A tar has no index, so it is read once for its names and again for its content. */
export async function tarTree(name: string, bytes: Bytes, reopen: () => Bytes, budget: Budget): Promise<Tree> {
  const paths: string[] = [];
  const links: string[] = [];
  let total = 0;
  for await (const { member, size, isFile, isLink } of tarEntries(name, bytes)) {
    budget.countEntries(name);
    budget.expect(name, (total += size));
    if (isFile) paths.push(member.path);
    if (isLink) links.push(member.path);
  }
  return {
    name,
    packed: true,
    paths,
    links,
    async *members(isWanted) {
      let left = paths.filter(isWanted).length;
      if (left === 0) return;
      for await (const { member, isFile } of tarEntries(name, reopen())) {
        if (!isFile || !isWanted(member.path)) continue;
        yield member;
        if (--left === 0) return;
      }
    },
  };
}

const FILE_TYPE = 0o170000;
const SYMBOLIC_LINK = 0o120000;

async function zipIndex(name: string, bytes: Bytes, budget: Budget): Promise<{ zip: ZipFile; entries: Entry[] }> {
  const { fromBuffer } = (await import('yauzl')).default;
  const buffer = Buffer.concat(await inMemory(bytes, (size) => budget.spend(name, size)));
  const zip = await new Promise<ZipFile>((resolve, reject) =>
    fromBuffer(buffer, { lazyEntries: true }, (error, opened) => (error ? reject(error) : resolve(opened))),
  );
  budget.countEntries(name, zip.entryCount);
  const entries: Entry[] = [];
  await new Promise((resolve, reject) => {
    zip.on('end', resolve).on('error', reject);
    zip.on('entry', (entry: Entry) => {
      entries.push(entry);
      zip.readEntry();
    });
    zip.readEntry();
  });
  // yauzl refuses an entry that outgrows the size in the index.
  const unpacked = entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0);
  budget.spend(name, unpacked);
  limitGrowth(name, buffer.length, unpacked);
  return { zip, entries };
}

export async function zipTree(name: string, bytes: Bytes, budget: Budget): Promise<Tree> {
  const { zip, entries } = await zipIndex(name, bytes, budget).catch((error: unknown) => {
    throw unreadable(name, error);
  });
  const all = entries
    .map((entry) => ({
      entry,
      path: tidy(entry.fileName),
      isLink: ((entry.externalFileAttributes >>> 16) & FILE_TYPE) === SYMBOLIC_LINK,
    }))
    .filter(({ path }) => !path.endsWith('/') && !isLitter(path));
  const files = all.filter(({ isLink }) => !isLink);
  const open = promisify<Entry, Readable>(zip.openReadStream.bind(zip));
  return {
    name,
    packed: true,
    paths: files.map(({ path }) => path),
    links: all.filter(({ isLink }) => isLink).map(({ path }) => path),
    *members(isWanted) {
      for (const { entry, path } of files) {
        if (!isWanted(path)) continue;
        const modified = entry.getLastModDate().getTime();
        yield { path, name: `${path} in ${name}`, modified, bytes: named(name, () => open(entry)) };
      }
    },
  };
}
