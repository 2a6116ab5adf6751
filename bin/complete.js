#!/usr/bin/env node
// kubectl runs this, as kubectl_complete-cozy, to complete `kubectl cozy …`.
process.argv.splice(2, 0, '__complete');
require('./run.js');
