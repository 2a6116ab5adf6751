// Loads the bundle with V8's compiled code from an earlier run, which halves the start-up time.
// The code is kept beside the bundle, so whoever could tamper with it could change the bundle too.
const { accessSync, constants, readFileSync, renameSync, rmSync, statSync, writeFileSync } = require('node:fs');
const Module = require('node:module');
const { join } = require('node:path');
const { Script } = require('node:vm');

const DIST = join(__dirname, '..', 'dist');
const BUNDLE = join(DIST, 'cozy.cjs');

function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function save(script, file) {
  const draft = `${file}.${process.pid}`;
  attempt(() => {
    accessSync(DIST, constants.W_OK);
    writeFileSync(draft, script.createCachedData(), { flush: true });
    renameSync(draft, file);
  });
  attempt(() => rmSync(draft, { force: true }));
}

/**
 * A diagnosis is over before most of Node 20's optimising pays, and that work takes a core from the run itself.
 * Later versions have a cheaper compiler in between, and no such flag.
 */
function optimiseLater() {
  if (process.versions.node.startsWith('20.')) require('node:v8').setFlagsFromString('--interrupt-budget=700000');
}

/** Only functions that ran are saved, so each kind of `job` has a file of its own. */
module.exports = function load(job) {
  const built = statSync(BUNDLE, { throwIfNoEntry: false });
  if (!built) {
    console.error('Error: cozy doctor is not built.\nRun "npm install" in its folder.');
    process.exit(2);
  }
  if (job === 'run' || job === 'from') optimiseLater();
  const file = join(DIST, `${job}-${process.version}-${process.arch}-${built.size}-${Math.round(built.mtimeMs)}.v8`);
  const cachedData = attempt(() => readFileSync(file));
  const script = new Script(Module.wrap(readFileSync(BUNDLE, 'latin1')), { filename: BUNDLE, cachedData });
  if (!cachedData || script.cachedDataRejected) process.once('exit', (status) => status === 2 || save(script, file));

  // oclif finds the commands by requiring the bundle.
  const bundle = (require.cache[BUNDLE] = Object.assign(new Module(BUNDLE), { filename: BUNDLE, loaded: true }));
  script.runInThisContext()(bundle.exports, Module.createRequire(BUNDLE), bundle, BUNDLE, DIST);
  return bundle.exports;
};
