import type { Section, TreeNode } from '../../diagnosis/report.js';
import { MARKS } from './page.js';
import type { Page } from './page.js';

const MOST_ROWS = 20;

function writeTree(page: Page, node: TreeNode, branch: string, trunk: string): void {
  const [sign, style] = MARKS[node.verdict];
  const head = `${branch}${page.paint(sign, style)} ${node.label}`;
  const state = `${node.state}${node.rootCause ? ' ◀ root cause' : ''}`;
  if (branch.length + node.label.length + state.length + 4 <= page.options.width) {
    page.line(`${head}  ${page.paint(state, node.rootCause ? 'bold' : 'dim')}`);
  } else {
    page.line(head);
    const lead = `${trunk}${node.children.length > 0 ? '│' : ' '} `;
    page.paragraph(lead, state, { style: node.rootCause ? 'bold' : 'dim' });
  }
  node.children.forEach((child, index) => {
    const isLast = index === node.children.length - 1;
    writeTree(page, child, `${trunk}${isLast ? '└─' : '├─'}`, `${trunk}${isLast ? '  ' : '│ '}`);
  });
}

export function writeSection(page: Page, section: Section): void {
  page.gap();
  page.paragraph('', section.title, { style: 'bold' });
  if (section.type === 'tree') writeTree(page, section.root, '  ', '  ');
  if (section.type === 'lines') for (const line of section.lines) page.paragraph('  ', line, { hang: 4 });
  if (section.type === 'fields') {
    const width = Math.max(...section.fields.map(([label]) => label.length));
    for (const [label, value] of section.fields) page.paragraph(`  ${page.paint(label.padEnd(width), 'dim')}  `, value);
  }
  if (section.type === 'table') {
    const rows = page.options.verbose ? section.rows : section.rows.slice(0, MOST_ROWS);
    page.table('  ', section.headings, rows);
    if (rows.length < section.rows.length)
      page.line(`  … ${section.rows.length - rows.length} more (--verbose lists all)`);
  }
}
