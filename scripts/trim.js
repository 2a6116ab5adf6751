// esbuild plugins that take out of the libraries what would slow every start.
import { readFileSync } from 'node:fs';

/** Imports that serve only features which the doctor does not use. They would be a third of the bundle. */
const UNUSED = [
  // KubeConfig's generated API clients and its agents; src/sources/live/transport.ts sends the requests.
  { importer: /client-node.dist.config\.js$/, paths: ['./gen/index.js', 'node-fetch', 'hpagent', 'socks-proxy-agent'] },
  // oclif's test for WSL, which only changes the platform's name in --version.
  { importer: /@oclif.core.lib.util.os\.js$/, paths: ['wsl-utils'] },
  // oclif's search for plugins and command files; the commands are listed explicitly.
  { importer: /@oclif.core.lib.config.plugin(-loader)?\.js$/, paths: ['minimatch', 'tinyglobby'] },
];

export const leaveOutUnused = {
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

/** Starting a collator or a segmenter costs an eighth of `--help` each, and plain ASCII needs neither. */
const REPLACEMENTS = [
  { file: /@oclif.core.lib.config.plugin\.js$/, from: 'a.id.localeCompare(b.id)', to: '(a.id < b.id ? -1 : 1)' },
  {
    file: /node_modules.string-width.index\.js$/,
    from: 'const segmenter = new Intl.Segmenter();',
    to: `let unicode;
      const segmenter = {
        segment: (text) => /^[ -~]*$/.test(text)
          ? Array.from(text, (segment) => ({ segment }))
          : (unicode ??= new Intl.Segmenter()).segment(text),
      };`,
  },
];

/** A library whose text has changed is bundled as it is. */
export const startUnicodeLate = {
  name: 'start-unicode-late',
  setup({ onLoad }) {
    for (const { file, from, to } of REPLACEMENTS)
      onLoad({ filter: file }, ({ path }) => ({ contents: readFileSync(path, 'utf8').replace(from, () => to) }));
  },
};
