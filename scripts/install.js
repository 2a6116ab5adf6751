import { execSync } from 'node:child_process';

/** Installs the build's tools into the checkout, even when the npm that called us is installing globally. */
export function installTools(root) {
  const isAboutPlace = ([name]) => /^npm_config_(global|location|(local_|global_)?prefix)$/i.test(name);
  const env = Object.fromEntries(Object.entries(process.env).filter((entry) => !isAboutPlace(entry)));
  execSync('npm ci --include=dev --ignore-scripts', { cwd: root, env, stdio: ['ignore', 2, 2] });
}
