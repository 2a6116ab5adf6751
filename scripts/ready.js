// Makes a bare clone runnable: installs when the lock file is newer than node_modules, then builds.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

const root = new URL('..', import.meta.url);
const modified = (path) => statSync(new URL(path, root), { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) {
  execSync('npm ci --include=dev --ignore-scripts', { cwd: root, stdio: ['ignore', 2, 2] });
}
await import('./build.js');
