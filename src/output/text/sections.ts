import type { Section, TreeNode } from '../../diagnosis/report.js';
import { treeRows } from '../sections.js';
import { MARKS } from './page.js';
import type { Page } from './page.js';
import { writeTable } from './table.js';

const MOST_ROWS = 20;

function writeTree(page: Page, root: TreeNode): void {
  for (const { node, state, branch, trunk } of treeRows(root, '  ', '  ')) {
    const head = `${branch}${page.paint(...MARKS[node.verdict])} ${node.label}`;
    const style = node.rootCause ? 'bold' : 'dim';
    if (branch.length + node.label.length + state.length + 4 <= page.options.width) {
      page.line(`${head}  ${page.paint(state, style)}`);
    } else {
      page.line(head);
      page.paragraph(`${trunk}${node.children.length > 0 ? '│' : ' '} `, state, { style });
    }
  }
}

export function writeSection(page: Page, section: Section): void {
  page.gap();
  page.paragraph('', section.title, { style: 'bold' });
  if (section.type === 'tree') writeTree(page, section.root);
  if (section.type === 'lines') for (const line of section.lines) page.paragraph('  ', line, { hang: 4 });
  if (section.type === 'fields') {
    const width = Math.max(...section.fields.map(([label]) => label.length));
    for (const [label, value] of section.fields) page.paragraph(`  ${page.paint(label.padEnd(width), 'dim')}  `, value);
  }
  if (section.type === 'table') {
    const rows = page.options.verbose ? section.rows : section.rows.slice(0, MOST_ROWS);
    writeTable(page, section.headings, rows);
    if (rows.length < section.rows.length)
      page.line(`  … ${section.rows.length - rows.length} more (--verbose lists all)`);
  }
}
