// The entry of the one-file program, which has no launchers and goes by the name that it was called with.
import { basename } from 'node:path';
import { main } from './main.js';

const isForKubectl = basename(process.argv0) === 'kubectl_complete-cozy';
void main([...(isForKubectl ? ['__complete'] : []), ...process.argv.slice(2)]);
