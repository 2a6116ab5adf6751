import { expect, it } from 'vitest';
import { ALL_CHECKS } from '../../src/checks/index.js';
import { AREA_TITLES, EXPLANATION_HEADINGS, referenceOf } from '../../src/diagnosis/check-reference.js';

const prose = (text) => text.replace(/[<>*|]/g, '\\$&');
const table = (headings, rows) =>
  [headings, headings.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');

function entry(check) {
  const thresholds = check.thresholds.map((threshold) => [
    `\`${threshold.name}\``,
    threshold.default,
    prose(threshold.meaning),
  ]);
  return [
    `### ${check.id}`,
    ...EXPLANATION_HEADINGS.map(([key, heading]) => `**${heading}.** ${prose(check[key])}`),
    ...(thresholds.length > 0 ? [table(['Threshold', 'Default', 'Meaning'], thresholds)] : []),
  ];
}

it('docs/checks.md is current', async () => {
  const areas = Object.entries(AREA_TITLES).flatMap(([area, title]) => {
    const checks = ALL_CHECKS.filter((check) => check.area === area).map(referenceOf);
    const index = table(
      ['Check', 'Finds'],
      checks.map((check) => [`[\`${check.id}\`](#${check.id})`, prose(check.title)]),
    );
    return [`## ${title}`, `Select these with \`--check ${area}\`.`, index, ...checks.flatMap(entry)];
  });
  const intro =
    '`cozy doctor explain CHECK` prints the same text, and with `--verbose` what the check reads. Thresholds are set in the [configuration file](configuration.md). `npm run docs` generates this page from the checks.';
  await expect(`${['# Checks', intro, ...areas].join('\n\n')}\n`).toMatchFileSnapshot('../../docs/checks.md');
});
