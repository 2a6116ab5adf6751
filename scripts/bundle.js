import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

export const root = fileURLToPath(new URL('..', import.meta.url));
export const dist = join(root, 'dist');

/** Renamed into place, so that a run that starts meanwhile finds a whole file. */
export function writeToDist(name, content) {
  mkdirSync(dist, { recursive: true });
  writeFileSync(join(dist, `${name}.new`), content);
  renameSync(join(dist, `${name}.new`), join(dist, name));
}

/** Bundles an entry and its libraries into one file, and lists the inputs. A module behind import() runs only when needed. */
export async function bundle(entry, name, define = {}) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20',
    // Libraries try these and do without them. Left in, they would be looked for on the user's disk.
    alias: Object.fromEntries(['typescript', 'encoding', 'kerberos'].map((name) => [name, './scripts/absent.cjs'])),
    define,
    // Code from the cache of a one-file program cannot call import().
    supported: { 'dynamic-import': false },
    // Names stay, so that a stack trace can be read.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 500,
    legalComments: 'none',
    logLevel: 'warning',
    metafile: true,
    write: false,
  });
  writeToDist(name, outputFiles[0].text);
  return Object.keys(metafile.inputs);
}
