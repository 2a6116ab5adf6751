// Bundles src/ and its libraries into one file. A module behind import() is not run until it is needed.
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { licenceNotices } from './licences.js';
import { leaveOutUnused, startUnicodeLate } from './trim.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');

const { outputFiles, metafile } = await build({
  absWorkingDir: root,
  entryPoints: ['src/main.ts'],
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20',
  external: ['typescript'],
  alias: { 'cli-cursor': './scripts/visible-cursor.js' },
  plugins: [leaveOutUnused, startUnicodeLate],
  // bin/load.js runs the bundle as a script, which has no import().
  supported: { 'dynamic-import': false },
  // Spares oclif from loading semver to repeat what npm has checked.
  define: { 'process.env.OCLIF_DISABLE_ENGINE_WARNING': '"1"' },
  // Names stay, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 500,
  legalComments: 'none',
  logLevel: 'warning',
  metafile: true,
  write: false,
});

// esbuild leaves regular expressions and tagged templates as they are, and one wide character doubles the text in memory.
const inAscii = (code) => code.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

const files = {
  'cozy.cjs': inAscii(outputFiles[0].text),
  'THIRD-PARTY-NOTICES.txt': licenceNotices(root, Object.keys(metafile.inputs)),
};
mkdirSync(dist, { recursive: true });
for (const name of readdirSync(dist)) if (!(name in files)) rmSync(join(dist, name), { recursive: true, force: true });
// Renamed into place, so that a run that starts meanwhile finds a whole bundle.
for (const [name, content] of Object.entries(files)) {
  writeFileSync(join(dist, `${name}.new`), content);
  renameSync(join(dist, `${name}.new`), join(dist, name));
}
