import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';

function noticeOf(folder) {
  const read = (name) => readFileSync(resolve(folder, name), 'utf8').trim();
  const { name, version, license, licenses, author } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^((mit-)?licen[cs]e|copying|notice)/i.test(entry.name))
    .map((entry) => read(entry.name));
  const terms = license ?? licenses?.map(({ type }) => type).join(' OR ');
  if (!terms && texts.length === 0) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const credit = author ? [`By ${author.name ?? author}`] : [];
  return [`${name} ${version} (${terms ?? 'see below'})`, ...(texts.length > 0 ? texts : credit)].join('\n\n');
}

/** The licence of every package that one of the bundle's input files belongs to. */
export function licenceNotices(root, inputs) {
  const folders = inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []);
  const notices = new Set([...new Set(folders)].map((folder) => noticeOf(resolve(root, folder))));
  return `${['cozy doctor contains these packages.', ...[...notices].sort()].join(`\n\n${'-'.repeat(80)}\n`)}\n`;
}
