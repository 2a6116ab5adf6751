// Builds the program, and the licence notices of the libraries in it.
import { bundle, root, writeToDist } from './bundle.js';
import { licenceNotices } from './licences.js';

writeToDist('THIRD-PARTY-NOTICES.txt', licenceNotices(root, await bundle('src/main.ts', 'cozy.cjs')));
