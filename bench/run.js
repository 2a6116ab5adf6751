// The benchmark is TypeScript and shares code with the tests, so it is bundled before it runs.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = new URL('..', import.meta.url);
const bundle = new URL('.cache/bench.js', root);
await build({
  absWorkingDir: fileURLToPath(root),
  entryPoints: ['bench/main.ts'],
  outfile: fileURLToPath(bundle),
  bundle: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
});
process.chdir(fileURLToPath(root));
await import(bundle.href);
