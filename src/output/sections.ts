import type { Section, TreeNode } from '../diagnosis/report.js';
import { SIGNS } from './wording.js';

/** A tree from top to bottom. `branch` leads to a node, and `trunk` continues below it. */
export function treeRows(
  node: TreeNode,
  branch = '',
  trunk = '',
): { node: TreeNode; state: string; branch: string; trunk: string }[] {
  const children = node.children.flatMap((child, index) => {
    const isLast = index === node.children.length - 1;
    return treeRows(child, `${trunk}${isLast ? '└─' : '├─'}`, `${trunk}${isLast ? '  ' : '│ '}`);
  });
  return [{ node, state: `${node.state}${node.rootCause ? ' ◀ root cause' : ''}`, branch, trunk }, ...children];
}

/** A section as unwrapped lines of plain text. */
export function sectionLines(section: Section): readonly string[] {
  switch (section.type) {
    case 'tree':
      return treeRows(section.root).map(
        ({ node, state, branch }) => `${branch}${SIGNS[node.verdict]} ${node.label}  ${state}`,
      );
    case 'fields':
      return section.fields.map(([label, value]) => `${label}: ${value}`);
    case 'table':
      return [section.headings, ...section.rows].map((cells) => cells.join(' | '));
    case 'lines':
      return section.lines;
  }
}
