import fc from 'fast-check';
import { micromark } from 'micromark';
import { gfm, gfmHtml } from 'micromark-extension-gfm';
import { describe, expect, it } from 'vitest';
import { renderMarkdown } from '../../../src/output/markdown/index.js';
import { bullets } from '../../../src/output/markdown/syntax.js';
import { printable } from '../../../src/support/words.js';
import {
  finding,
  hostileText,
  incident,
  many,
  report,
  reportSaying,
  reportWith,
  SEEDED,
  step,
} from '../../support/builders/report.js';
import { elementsOf } from '../../support/html.js';

const GITHUB_LIMIT = 65_536;
const toHtml = (markdown: string) =>
  micromark(markdown, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] });
const proseOf = (markdown: string) => elementsOf(toHtml(markdown)).filter(({ tag }) => tag !== 'code' && tag !== 'pre');

describe('the markdown format', () => {
  it('tells an incident with its symptoms and its fix', () => {
    const remediation = [step('disruptive', 'kubectl drain n1', 'Drain it.')];
    const root = finding('node-down', 'n1', { severity: 'critical', remediation });
    const symptom = finding('release-loop', 'tenant-a/db', { causes: [root] });
    expect(renderMarkdown(report([incident([root, symptom])]))).toMatchInlineSnapshot(`
      "# cozy doctor: prod

      **1 critical incident**

      Cozystack 1.6.1 · 12 releases, 3 VMs · 2 checks · as of \`2026-08-28T14:00:00Z\`

      ## ✖ CRITICAL: n1 has node-down.

      Incident node-down-n1 · the operator's move

      - A fact about n1.

      **Also causes**

      - release-loop: tenant-a/db has release-loop.

      Found by node-down. Affects 1 tenant (tenant-a) and 1 application (Postgres/db).

      **Fix**

      1. **disruptive**: Drain it.

         \`\`\`sh
         kubectl drain n1
         \`\`\`
      "
    `);
  });

  it('shows sections, gaps, ignored findings and notes', () => {
    const markdown = renderMarkdown(reportSaying('said'));
    for (const part of ['- said: said', '| said | said |', '└─▲ said', '## Not checked', '## Ignored', '## Notes'])
      expect(markdown).toContain(part);
  });

  it('does not call a cluster healthy that it could not read', () => {
    const markdown = renderMarkdown(report([], { notChecked: [{ check: 'node-down', reason: 'forbidden' }] }));
    expect(markdown).toContain('No faults in what could be checked · 1 check not completed');
  });

  it('fits an issue however large every part is, and says what it left out', () => {
    const long = '@a '.repeat(130);
    const findings = many(2000, (at) => finding('release-loop', `tenant-a/db${at}`, { evidence: many(9, () => long) }));
    const huge = {
      ...reportWith(...findings),
      sections: many(50, () => ({ type: 'lines', title: 'Lines', lines: many(5, () => long) }) as const),
      notChecked: many(200, (at) => ({ check: `check-${at}`, reason: `${at} ${long}` })),
      ignored: findings.map((one) => ({ ...one, reason: long })),
      notes: many(200, () => long),
    };
    const markdown = renderMarkdown(huge);
    expect(markdown.length).toBeLessThan(GITHUB_LIMIT);
    expect(markdown).toMatch(/## 19\d\d more incidents[^]*## Not checked[^]*## Ignored[^]*## Notes/);
    expect(renderMarkdown(huge, { verbose: true })).toContain('## ▲ WARNING: tenant-a/db1999 has');
  });

  it('makes no markup, link or mention of any text', () => {
    const shapeOf = (elements) => elements.map(({ tag }) => tag).join(' ');
    const plain = shapeOf(proseOf(renderMarkdown(reportSaying('text'))));
    fc.assert(
      fc.property(hostileText, (text) => {
        const elements = proseOf(renderMarkdown(reportSaying(text)));
        expect(shapeOf(elements)).toBe(plain);
        expect(elements.map((element) => element.text).join(' ')).not.toMatch(/[@#$]|:\w+:|GH-\d/);
      }),
      { ...SEEDED, numRuns: 60 },
    );
  });

  it('shows any text as it was written', () => {
    fc.assert(
      fc.property(hostileText, (text) => {
        const item = /^<ul>\n<li>(.*)<\/li>\n<\/ul>$/.exec(toHtml(bullets([text])))?.[1] ?? '';
        const shown = elementsOf(item.replace(/<\/?code>/g, '')).at(-1);
        expect(shown).toMatchObject({ tag: 'body', text: printable(text).trim().replace(/\s+/g, ' ') });
      }),
      { ...SEEDED, numRuns: 1000 },
    );
  });
});
