// Bundles src/ and its libraries into one file. A module behind import() is not run until it is needed.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { licenceNotices } from './licences.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');

/** Imports that serve only features which the doctor does not use. They would be a third of the bundle. */
const UNUSED = [
  // KubeConfig's generated API clients and its agents; src/sources/live/transport.ts sends the requests.
  { importer: /client-node.dist.config\.js$/, paths: ['./gen/index.js', 'node-fetch', 'hpagent', 'socks-proxy-agent'] },
  // oclif's search for plugins and command files; the commands are listed explicitly.
  { importer: /@oclif.core.lib.config.plugin(-loader)?\.js$/, paths: ['minimatch', 'tinyglobby'] },
];

const leaveOutUnused = {
  name: 'leave-out-unused',
  setup({ onResolve, onLoad }) {
    const filter = new RegExp(`^(${UNUSED.flatMap(({ paths }) => paths).join('|')})$`);
    onResolve({ filter }, ({ path, importer }) =>
      UNUSED.some((rule) => rule.importer.test(importer) && rule.paths.includes(path))
        ? { path, namespace: 'unused' }
        : undefined,
    );
    onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: 'module.exports = {};' }));
  },
};

// oclif sorts the command ids with localeCompare, and starting a collator costs an eighth of `--help`.
const sortIdsPlainly = {
  name: 'sort-ids-plainly',
  setup({ onLoad }) {
    onLoad({ filter: /@oclif.core.lib.config.plugin\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace('a.id.localeCompare(b.id)', '(a.id < b.id ? -1 : 1)'),
    }));
  },
};

const { outputFiles, metafile } = await build({
  absWorkingDir: root,
  entryPoints: ['src/main.ts'],
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20',
  external: ['typescript'],
  plugins: [leaveOutUnused, sortIdsPlainly],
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

const files = {
  'cozy.cjs': outputFiles[0].contents,
  'THIRD-PARTY-NOTICES.txt': licenceNotices(root, Object.keys(metafile.inputs)),
};
mkdirSync(dist, { recursive: true });
for (const name of readdirSync(dist)) if (!(name in files)) rmSync(join(dist, name), { recursive: true, force: true });
// Renamed into place, so that a run that starts meanwhile finds a whole bundle.
for (const [name, content] of Object.entries(files)) {
  writeFileSync(join(dist, `${name}.new`), content);
  renameSync(join(dist, `${name}.new`), join(dist, name));
}
