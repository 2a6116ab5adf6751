import { expect, it } from 'vitest';
import { CAUSE_TABLES } from '../../src/remedies/known-causes/index.js';
import { linkOf } from '../../src/remedies/known-causes/versions.js';

const INTRO = `When a finding's message, event or quoted log holds one of these signatures, the finding gains a line that begins "Known cause", and the remedy goes before its general steps. A check that has its own cure keeps that cure.

The first match counts. A cause that the installed version has fixed is not offered; where the version is unknown, it is. Causes in the platform's own components match only findings about those components, so a tenant's log cannot prompt a change to the platform.

To add one, put an entry in \`src/remedies/known-causes/\` and a line that must not match in \`test/diagnosis/known-causes.test.ts\`. \`npm run docs\` generates this page.`;

const row = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;

function tableOf(causes) {
  const hasFixes = causes.some(({ fixedIn }) => fixedIn);
  const headings = ['Example', 'Meaning', ...(hasFixes ? ['Fixed in'] : [])];
  const rows = causes.map((cause) => [
    `\`${cause.example}\``,
    `${cause.meaning}${linkOf(cause) ? ` [More](${linkOf(cause)})` : ''}`,
    ...(hasFixes ? [cause.fixedIn?.join(', ') ?? ''] : []),
  ]);
  return [headings, headings.map(() => '---'), ...rows].map(row).join('\n');
}

it('docs/known-causes.md is current', async () => {
  const sections = Object.entries(CAUSE_TABLES).flatMap(([title, causes]) => [`## ${title}`, tableOf(causes)]);
  await expect(`${['# Known causes', INTRO, ...sections].join('\n\n')}\n`).toMatchFileSnapshot(
    '../../docs/known-causes.md',
  );
});
