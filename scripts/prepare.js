// npm runs this after an install in the checkout, before packing, and in the clone that it makes of a git URL.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { installTools } from './install.js';

const root = realpathSync(fileURLToPath(new URL('..', import.meta.url)));

/**
 * With --global, npm prepares its clone by installing it globally too: the clone gets no tools, and the package's
 * folder becomes a link to the clone, which is then deleted. This makes it a folder again.
 */
function undoLinkToClone() {
  const { npm_config_global_prefix: prefix, npm_package_name: name, _PACOTE_NO_PREPARE_: isInnerInstall } = process.env;
  if (!prefix || !name || isInnerInstall || !/[/\\]git-clone[^/\\]*$/.test(root)) return;
  const folder = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
  if (!existsSync(folder) || !lstatSync(folder).isSymbolicLink() || realpathSync(folder) !== root) return;
  unlinkSync(folder);
  mkdirSync(folder);
}

if (!existsSync(join(root, 'node_modules', 'esbuild'))) installTools(root);
await import('./build.js');
await import('./build-library.js');
undoLinkToClone();
