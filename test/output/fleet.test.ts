import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { renderFleet } from '../../src/output/fleet/index.js';
import { fleetOf, MIXED_FLEET } from '../support/builders/many-clusters.js';
import { finding, hostileText, many, report, reportWith, SEEDED } from '../support/builders/report.js';
import { elementsOf } from '../support/html.js';

const saying = (text) => {
  const faulty = reportWith(finding('release-loop', 'cozy-a/x', { summary: text }));
  return fleetOf(
    { context: text, report: faulty },
    { context: `${text}2`, report: faulty },
    { context: `${text}3`, error: text },
  );
};

describe('a fleet', () => {
  it('as text', async () => {
    expect(await renderFleet(MIXED_FLEET, 'text')).toMatchInlineSnapshot(`
      "5 clusters: 2 with faults, 1 not read, 1 not fully checked, 1 healthy
      As of 2026-08-28T14:00:00Z

        CLUSTER  STATE                  COZYSTACK  RELEASES  VMS
        ✖ ams    1 critical, 1 warning  1.6.1      12        3
        ✖ fra    1 critical             1.6.1      12        3
        ? dim    1 not checked          1.6.1      12        3
        ? dead   not read               -          -         -
        ✔ calm   no faults              1.6.1      12        3

      In several clusters
        ✖ cozy-metallb/metallb has release-loop.
          ams and fra: aaaaaa

      ams
        ▲ bbbbbb tenant-a/db has pods-failing.
        cozy doctor --context ams

      fra
        cozy doctor --context fra

      dim
        Not checked: cannot list nodes: forbidden.
        cozy doctor --context dim

      dead
        Nothing listens there.
        Check the VPN.
        cozy doctor --context dead
      "
    `);
  });

  it('as Markdown', async () => {
    expect(await renderFleet(MIXED_FLEET, 'markdown')).toMatchInlineSnapshot(`
      "# 5 clusters: 2 with faults, 1 not read, 1 not fully checked, 1 healthy

      As of \`2026-08-28T14:00:00Z\`

      | Cluster | State | Cozystack | Releases | VMs |
      | --- | --- | --- | --- | --- |
      | ✖ ams | 1 critical, 1 warning | 1.6.1 | 12 | 3 |
      | ✖ fra | 1 critical | 1.6.1 | 12 | 3 |
      | ? dim | 1 not checked | 1.6.1 | 12 | 3 |
      | ? dead | not read | \`-\` | \`-\` | \`-\` |
      | ✔ calm | no faults | 1.6.1 | 12 | 3 |

      ## In several clusters

      | Severity | Incident | Where |
      | --- | --- | --- |
      | ✖ critical | cozy-metallb/metallb has release-loop. | ams and fra: aaaaaa |

      ## ams

      | Severity | Id | Only here | Affects |
      | --- | --- | --- | --- |
      | ▲ warning | bbbbbb | tenant-a/db has pods-failing. | tenant-a |

      \`\`\`sh
      cozy doctor --context ams
      \`\`\`

      ## fra

      \`\`\`sh
      cozy doctor --context fra
      \`\`\`

      ## dim

      - Not checked: cannot list nodes: forbidden.

      \`\`\`sh
      cozy doctor --context dim
      \`\`\`

      ## dead

      - Nothing listens there.
      - Check the VPN.

      \`\`\`sh
      cozy doctor --context dead
      \`\`\`
      "
    `);
  });

  it.each(['text', 'markdown'] as const)('counts in %s what it leaves to --verbose', async (format) => {
    const busy = fleetOf({
      context: 'a',
      report: reportWith(...many(9, (at) => finding('pods-failing', `tenant-a/db${at}`))),
    });
    expect(await renderFleet(busy, format)).toMatch(/… \d more.*--verbose/);
    expect(await renderFleet(busy, format, { verbose: true, width: 80, color: false })).toContain('db8');
  });

  it('does not call a cluster healthy for one namespace of it', async () => {
    const narrow = fleetOf({ context: 'a', report: report([], { namespace: 'tenant-a' }) });
    expect(await renderFleet(narrow, 'text')).toMatch(
      /^1 cluster: 1 healthy in one namespace\n[^]*no faults in tenant-a/,
    );
  });

  it('keeps any name text in HTML', async () => {
    const shapeOf = async (text) =>
      elementsOf(await renderFleet(saying(text), 'html')).map(({ tag, attributes }) => [
        tag,
        attributes.href,
        Object.keys(attributes),
      ]);
    const plain = await shapeOf('x');
    await fc.assert(
      fc.asyncProperty(hostileText, async (text) => void expect(await shapeOf(text)).toEqual(plain)),
      { ...SEEDED, numRuns: 40 },
    );
  });

  it('keeps a name text in Markdown', async () => {
    const page = await renderFleet(saying('<img src=x> [a](b) c|d'), 'markdown');
    expect(page.replace(/`[^`\n]*`/g, '')).not.toMatch(/(?<!\\)<img|(?<!\\)\[a\]\(b\)|c\|d/);
  });
});
