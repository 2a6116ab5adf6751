import { CHANGES } from '../../diagnosis/difference.js';
import type { Change, ChangedFinding, Difference } from '../../diagnosis/difference.js';
import { resourceName } from '../../diagnosis/report.js';
import { groupBy, present } from '../../support/collections.js';
import { count } from '../../support/words.js';
import type { RenderOptions } from '../options.js';
import { renderJson } from '../json.js';
import { text } from '../markdown/syntax.js';
import { MARKS, Page } from '../text/page.js';
import { renderYaml } from '../yaml.js';

const HEADINGS: Record<Change, string> = {
  new: 'New',
  worse: 'Worse',
  resolved: 'Resolved',
  unchecked: 'Not checked this time',
  lasting: 'Lasting',
};
const MOST = { entries: 15, names: 3 };

/** One line for the findings of one check in one incident, so that 134 looping releases do not fill the screen. */
function entriesOf(findings: readonly ChangedFinding[], verbose: boolean) {
  const groups = groupBy(findings, ({ id, check, severity, incident, remark }) =>
    verbose ? id : [check, severity, incident ?? id, remark].join('\n'),
  );
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    if (!first) return [];
    const names = group.slice(0, MOST.names).map(({ resource }) => resourceName(resource));
    const more = group.length > MOST.names ? ` and ${group.length - MOST.names} more` : '';
    const what = group.length > 1 ? `${count(group.length, 'finding')}: ${names.join(', ')}${more}.` : first.summary;
    return { severity: first.severity, line: `${first.check}: ${what}${first.remark ? ` (${first.remark})` : ''}` };
  });
}

const partsOf = (difference: Difference, verbose: boolean) =>
  CHANGES.filter((change) => difference[change].length > 0).map((change) => {
    const entries = entriesOf(difference[change], verbose);
    const shown = verbose ? entries : entries.slice(0, MOST.entries);
    const rest = shown.length < entries.length && `… ${entries.length - shown.length} more (--verbose lists all)`;
    return { change, heading: `${HEADINGS[change]} (${difference[change].length})`, shown, rest };
  });

const describe = ({ name, generatedAt, cluster, namespace }: Difference['older']) =>
  present([name, generatedAt, cluster.cozystackVersion && `Cozystack ${cluster.cozystackVersion}`, namespace]).join(
    ' · ',
  );

const tally = ({ summary }: Difference) =>
  CHANGES.filter((change) => change !== 'unchecked' || summary.unchecked > 0)
    .map((change) => `${summary[change]} ${change === 'unchecked' ? 'not checked' : change}`)
    .join(' · ');

function asText(difference: Difference, options: RenderOptions): string {
  const page = new Page(options);
  page.paragraph('Old: ', describe(difference.older));
  page.paragraph('New: ', describe(difference.newer));
  for (const { change, heading, shown, rest } of partsOf(difference, options.verbose)) {
    page.gap();
    page.line(page.paint(heading.toUpperCase(), 'bold'));
    for (const { severity, line } of shown) {
      const [sign, style] = MARKS[change === 'resolved' ? 'ok' : change === 'unchecked' ? 'unknown' : severity];
      page.paragraph(`  ${page.paint(`${sign} ${severity}`, style)} `, line, { hang: 4 });
    }
    if (rest) page.line(`  ${rest}`);
  }
  page.gap();
  for (const note of difference.notes) page.paragraph('Note: ', note, { hang: 2 });
  page.paragraph('', tally(difference));
  return page.toString();
}

function asMarkdown(difference: Difference, { verbose }: RenderOptions): string {
  const blocks = [
    `# ${tally(difference)}`,
    `- Old: ${text(describe(difference.older))}\n- New: ${text(describe(difference.newer))}`,
    ...difference.notes.map((note) => text(`Note: ${note}`)),
    ...partsOf(difference, verbose).flatMap(({ heading, shown, rest }) => [
      `## ${heading}`,
      present([...shown.map(({ severity, line }) => `- **${severity}** ${text(line)}`), rest && `- ${rest}`]).join(
        '\n',
      ),
    ]),
  ];
  return `${blocks.join('\n\n')}\n`;
}

const RENDERERS = { text: asText, json: renderJson, yaml: renderYaml, markdown: asMarkdown };

export const renderDifference = (
  difference: Difference,
  format: keyof typeof RENDERERS,
  options: RenderOptions,
): string => RENDERERS[format](difference, options);
