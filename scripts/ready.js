// Makes a bare clone runnable: installs when the lock file is newer than node_modules, then builds.
import { statSync } from 'node:fs';
import { installTools } from './install.js';

const root = new URL('..', import.meta.url);
const modified = (path) => statSync(new URL(path, root), { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) installTools(root);
await import('./build.js');
