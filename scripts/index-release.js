// Writes checksums.txt, and cozy.yaml for krew, for the archives in a folder.
// usage: node scripts/index-release.js FOLDER REPOSITORY_URL
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { root } from './bundle.js';

const ARCHIVE = /^cozy-(\w+)-(\w+)\.tar\.gz$/;
const CAVEATS = `The commands that it prints begin with "cozy". For those, and for completion:
  cd "\${KREW_ROOT:-$HOME/.krew}/bin"
  ln -s kubectl-cozy cozy && ln -s kubectl-cozy kubectl_complete-cozy
`;
const [folder, homepage] = process.argv.slice(2);
const { version, description } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const sha256 = (name) =>
  createHash('sha256')
    .update(readFileSync(join(folder, name)))
    .digest('hex');

function platformOf(name) {
  const [, os, processor] = ARCHIVE.exec(name);
  return {
    selector: { matchLabels: { os, arch: processor === 'x64' ? 'amd64' : processor } },
    uri: `${homepage}/releases/download/v${version}/${name}`,
    sha256: sha256(name),
    bin: 'cozy',
  };
}

const archives = readdirSync(folder).filter((name) => ARCHIVE.test(name));
if (archives.length === 0) throw new Error(`${folder} holds no archive of the program.`);
const plugin = {
  apiVersion: 'krew.googlecontainertools.github.com/v1alpha2',
  kind: 'Plugin',
  metadata: { name: 'cozy' },
  spec: {
    version: `v${version}`,
    homepage,
    shortDescription: 'Find and fix faults in a Cozystack cluster',
    description: `${description}.\n`,
    caveats: CAVEATS,
    platforms: archives.sort().map(platformOf),
  },
};
writeFileSync(join(folder, 'cozy.yaml'), dump(plugin, { lineWidth: -1 }));

const files = readdirSync(folder).filter((name) => name !== 'checksums.txt');
writeFileSync(
  join(folder, 'checksums.txt'),
  files
    .sort()
    .map((name) => `${sha256(name)}  ${name}\n`)
    .join(''),
);
