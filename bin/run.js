#!/usr/bin/env node
const argv = process.argv.slice(2);
const job = argv.find((word) => ['--help', '--version', 'explain', '__complete', '--from'].includes(word)) ?? 'run';

require('./load.js')(job.replace(/^[-_]+/, '')).main(argv, `${__dirname}/..`);
