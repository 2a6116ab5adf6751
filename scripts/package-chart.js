// Writes the chart with the published image as its default, and the Cozystack package that installs both.
// usage: node scripts/package-chart.js FOLDER IMAGE CHART_REGISTRY
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from './bundle.js';

const [folder, image, charts] = process.argv.slice(2);
const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

/** As text, so that the comments stay. */
function rewrite(from, to, replacements) {
  let text = readFileSync(join(root, from), 'utf8');
  for (const [pattern, replacement] of replacements) {
    if (!pattern.test(text)) throw new Error(`${from} has nothing like ${pattern} to replace.`);
    text = text.replace(pattern, replacement);
  }
  writeFileSync(to, text);
}

mkdirSync(folder, { recursive: true });
const chart = mkdtempSync(join(tmpdir(), 'cozy-chart-'));
cpSync(join(root, 'deploy/chart'), chart, { recursive: true });
rewrite('deploy/chart/values.yaml', join(chart, 'values.yaml'), [[/^ {2}repository: ''$/m, `  repository: ${image}`]]);
execFileSync('helm', ['package', chart, '--version', version, '--app-version', version, '--destination', folder]);
rmSync(chart, { recursive: true });

rewrite('deploy/cozystack/package.yaml', join(folder, 'cozystack-package.yaml'), [
  [/ Replace registry\.example.*/, ''],
  [/registry\.example\/charts/, charts],
  [/registry\.example\/cozy-doctor/, image],
  [/^ {4}tag: .*/m, `    tag: ${version}`],
]);
