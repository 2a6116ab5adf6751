// Packs dist/cozy with its licences, as FOLDER/cozy-SYSTEM-PROCESSOR.tar.gz.
// usage: node scripts/archive-binary.js FOLDER
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { dist, root } from './bundle.js';

const [folder = 'dist/release'] = process.argv.slice(2);
const nodeLicence = ['../../LICENSE', '../../share/doc/nodejs/LICENSE', '../../share/doc/nodejs/copyright']
  .map((path) => join(realpathSync(process.execPath), path))
  .find(existsSync);
if (!nodeLicence) throw new Error(`The program holds ${process.execPath}, whose licence was not found beside it.`);

const contents = {
  cozy: join(dist, 'cozy'),
  LICENSE: join(root, 'LICENSE'),
  'THIRD-PARTY-NOTICES.txt': join(dist, 'THIRD-PARTY-NOTICES.txt'),
  'NODE-LICENSE.txt': nodeLicence,
};
const stage = mkdtempSync(join(tmpdir(), 'cozy-archive-'));
for (const [name, path] of Object.entries(contents)) copyFileSync(path, join(stage, name));
mkdirSync(folder, { recursive: true });
const archive = resolve(folder, `cozy-${process.platform}-${process.arch}.tar.gz`);
// macOS would add a ._ file for each extended attribute.
execFileSync('tar', ['-czf', archive, ...Object.keys(contents)], {
  cwd: stage,
  env: { ...process.env, COPYFILE_DISABLE: '1' },
});
rmSync(stage, { recursive: true });
