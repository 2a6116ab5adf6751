import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { crc32, deflateRawSync, gunzipSync, gzipSync } from 'node:zlib';
import { dump } from 'js-yaml';
import tar from 'tar-stream';
import { CHECKS } from '../../src/checks/index.js';
import { planFor } from '../../src/diagnosis/diagnose.js';
import { pathOf } from '../../src/resources/object.js';
import type { Snapshot } from '../../src/snapshot/snapshot.js';
import { openDump } from '../../src/sources/dump/index.js';
import { NOW } from './builders/object.js';
import type { Raw } from './builders/object.js';
import { scratch, scratchFile } from './cli.js';

export type Files = Record<string, string | Buffer>;

export const listOf = (items: Raw[], more: Raw = {}) => ({
  apiVersion: 'v1',
  items,
  kind: 'List',
  metadata: { resourceVersion: '' },
  ...more,
});
export const untyped = (raw: Raw) => ({ ...raw, apiVersion: undefined, kind: undefined });

/** As kubectl prints it: sorted keys, lists not indented, long lines folded. */
export const yamlOf = (value: unknown) =>
  dump(value, { sortKeys: true, noArrayIndent: true, noRefs: true, skipInvalid: true });
export const jsonOf = (value: unknown) => `${JSON.stringify(value, null, 4)}\n`;

export function folderOf(files: Files): string {
  const folder = scratch();
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export const inFolder = (folder: string, files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));

export function tarOf(files: Files, more: tar.Headers[] = []): Promise<Buffer> {
  const archive = tar.pack();
  for (const header of more) archive.entry(header);
  for (const [name, content] of Object.entries(files)) archive.entry({ name, mtime: new Date(NOW) }, content);
  archive.finalize();
  return buffer(archive);
}

export const tgzOf = async (files: Files) => gzipSync(await tarOf(files));

/** As crust-gather packs: each member is declared one byte longer than it is, and has no time. */
export function crustTarOf(files: Files): Buffer {
  const members = Object.entries(files).flatMap(([path, content]) => {
    const data = Buffer.from(content);
    const longName =
      path.length > 100 ? [tarHeader('././@LongLink', path.length + 1, 'L'), padded(Buffer.from(`${path}\0`))] : [];
    return [...longName, tarHeader(path, data.length + 1), padded(data)];
  });
  return Buffer.concat([...members, Buffer.alloc(1024)]);
}

const padded = (data: Buffer) => Buffer.concat([data], Math.ceil(data.length / 512) * 512);

export function tarHeader(path: string, size: number, type = '0'): Buffer {
  const header = Buffer.alloc(512);
  header.write(path, 0, 100);
  header.write(size.toString(8).padStart(11, '0'), 124);
  header.write(`        ${type}`, 148);
  header.write('ustar  ', 257);
  const sum = header.reduce((total, byte) => total + byte, 0);
  header.write(`${sum.toString(8).padStart(6, '0')}\0`, 148);
  return header;
}

/** The files of a .tar.gz, without its top folder. */
export async function unpacked(archive: Buffer): Promise<Record<string, string>> {
  const files: Record<string, string> = {};
  const extract = tar.extract();
  extract.end(gunzipSync(archive));
  for await (const entry of extract)
    files[entry.header.name.replace(/^[^/]+\//, '')] = (await buffer(entry)).toString();
  return files;
}

function littleEndian(...fields: [bytes: number, value: number][]): Buffer {
  return Buffer.concat(
    fields.map(([bytes, value]) => {
      const field = Buffer.alloc(bytes);
      field.writeUIntLE(value, 0, bytes);
      return field;
    }),
  );
}

export function zipOf(files: Files, claimedSize?: number): Buffer {
  const [bodies, index]: [Buffer[], Buffer[]] = [[], []];
  for (const [path, content] of Object.entries(files)) {
    const [name, data, packed] = [Buffer.from(path), Buffer.from(content), deflateRawSync(content)];
    const sizes = littleEndian(
      [4, crc32(data)],
      [4, packed.length],
      [4, claimedSize ?? data.length],
      [2, name.length],
      [2, 0],
    );
    const shared = Buffer.concat([littleEndian([2, 20], [2, 0], [2, 8], [2, 0], [2, 0x5d1c]), sizes]);
    const offset = Buffer.concat(bodies).length;
    index.push(littleEndian([4, 0x02014b50], [2, 20]), shared, littleEndian([6, 0], [4, 0], [4, offset]), name);
    bodies.push(littleEndian([4, 0x04034b50]), shared, name, packed);
  }
  const [body, directory, count] = [Buffer.concat(bodies), Buffer.concat(index), Object.keys(files).length];
  const end = littleEndian(
    [4, 0x06054b50],
    [4, 0],
    [2, count],
    [2, count],
    [4, directory.length],
    [4, body.length],
    [2, 0],
  );
  return Buffer.concat([body, directory, end]);
}

interface Options {
  namespace?: string;
  assumeComplete?: boolean;
  now?: number;
}

export const readPaths = (paths: string[], { namespace, assumeComplete, now }: Options = {}) =>
  openDump({ paths, assumeComplete }).read(planFor({ checks: CHECKS, namespace }), { now });

export const readContent = (content: string | Buffer, options?: Options) =>
  readPaths([scratchFile('dump', content)], options);

export const namesIn = ({ objects }: Snapshot) => objects.map((one) => `${one.kind} ${pathOf(one)}`).sort();
