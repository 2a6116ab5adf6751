#!/usr/bin/env node
const { existsSync } = require('node:fs');
const { join } = require('node:path');

const bundle = join(__dirname, '..', 'dist', 'cozy.cjs');
if (!existsSync(bundle)) {
  console.error('Error: cozy doctor is not built.\nRun "npm install" in its folder.');
  process.exit(2);
}

// From Node 22.8 on. Node checks what it cached, and compiles afresh if that is damaged.
require('node:module').enableCompileCache?.();
require(bundle).main(process.argv.slice(2));
