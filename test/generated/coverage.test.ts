import { expect, it } from 'vitest';
import { CHECKS } from '../../src/checks/index.js';
import { isStatusCheck } from '../../src/checks/status.js';
import { compareText, groupBy, unique } from '../../src/support/collections.js';

const INTRO = `# What is judged

Each kind below is the subject of the checks beside it. \`npm run docs\` generates this page from the checks.

| Depth | Meaning |
| --- | --- |
| In depth | A check written for it joins it with other objects to name causes. |
| Own status | What its operator reports is read by that operator's rules, and linked to its pods and its parent. |
| Conventions | Any other kind that a release renders is broken if it is \`Stalled\` or \`Degraded\`, in a failed phase, or not \`Ready\` or \`Available\` for long ([\`resource-unhealthy\`](checks.md#resource-unhealthy)). |
| Not judged | An object with none of these, or of a kind that could not be read. \`cozy doctor app\` marks it so, and the report names the unread kinds in a note. |

Kinds that are only configuration, such as roles, policies and templates, are not judged. Secrets are never read. A kind
that is not installed costs no request. [House rules](configuration.md#house-rules) add kinds of your own.
`;

it('docs/coverage.md is current', async () => {
  const pairs = CHECKS.flatMap((check) => check.examines.map(({ kind }) => ({ kind, check })));
  const rows = [...groupBy(pairs, ({ kind }) => kind).entries()]
    .sort(([a], [b]) => compareText(`${a.group} ${a.kind}`, `${b.group} ${b.kind}`))
    .map(([{ kind, group }, ofKind]) => {
      const checks = unique(ofKind.map(({ check }) => check));
      const links = checks.map(({ id }) => `[\`${id}\`](checks.md#${id})`).join(', ');
      return `| ${kind} | ${group || 'core'} | ${checks.every(isStatusCheck) ? 'Own status' : 'In depth'} | ${links} |`;
    });
  const table = ['| Kind | Group | Depth | Checks |', '| --- | --- | --- | --- |', ...rows].join('\n');
  await expect(`${INTRO}\n${table}\n`).toMatchFileSnapshot('../../docs/coverage.md');
});
