// Writes dist/cozy: the Node that runs this script, with the program and its compiled code inside.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { inject } from 'postject';
import { bundle, dist } from './bundle.js';

const FUSE = 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2';
const run = (program, ...args) => execFileSync(program, args, { stdio: ['ignore', 2, 2] });
const codesign = (...args) => process.platform === 'darwin' && run('codesign', ...args);

if (!readFileSync(process.execPath).includes(FUSE)) {
  console.error(`Error: ${process.execPath} needs libraries of its own, so it cannot become a one-file program.`);
  console.error('Build with a Node from nodejs.org, as nvm, fnm and setup-node install it.');
  process.exit(2);
}

// oclif would read Node's least version from a package.json beside the program, which is someone else's.
await bundle('src/binary.ts', 'binary.cjs', { 'process.env.OCLIF_DISABLE_ENGINE_WARNING': '"1"' });
// Relative names, since the program's name is stored and shows in stack traces.
process.chdir(dist);
const settings = { main: 'binary.cjs', output: 'binary.blob', useCodeCache: true, disableExperimentalSEAWarning: true };
writeFileSync('binary.json', JSON.stringify(settings));
run(process.execPath, '--experimental-sea-config', 'binary.json');

copyFileSync(process.execPath, 'cozy.new');
chmodSync('cozy.new', 0o755);
codesign('--remove-signature', 'cozy.new');
await inject('cozy.new', 'NODE_SEA_BLOB', readFileSync(settings.output), {
  sentinelFuse: FUSE,
  machoSegmentName: 'NODE_SEA',
});
codesign('--sign', '-', 'cozy.new');
renameSync('cozy.new', 'cozy');
for (const name of [settings.main, settings.output, 'binary.json']) rmSync(name);
