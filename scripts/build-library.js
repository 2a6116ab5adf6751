// Builds what `import 'cozy-doctor'` gives, with its types. Its libraries are among the program's.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { bundle, dist, root } from './bundle.js';

await bundle('src/app/index.ts', 'library.cjs');

rmSync(join(dist, 'types'), { recursive: true, force: true });
const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
execFileSync(process.execPath, [tsc, '--project', 'tsconfig.library.json'], { cwd: root, stdio: ['ignore', 2, 2] });
