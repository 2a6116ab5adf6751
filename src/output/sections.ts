import type { Section, TreeNode } from '../diagnosis/report.js';
import { SIGNS } from './wording.js';

function treeLines(node: TreeNode, branch: string, trunk: string): string[] {
  const children = node.children.flatMap((child, index) => {
    const isLast = index === node.children.length - 1;
    return treeLines(child, `${trunk}${isLast ? '└─' : '├─'}`, `${trunk}${isLast ? '  ' : '│ '}`);
  });
  const state = `${node.state}${node.rootCause ? ' ◀ root cause' : ''}`;
  return [`${branch}${SIGNS[node.verdict]} ${node.label}  ${state}`, ...children];
}

/** A section as unwrapped lines of plain text. */
export function sectionLines(section: Section): readonly string[] {
  switch (section.type) {
    case 'tree':
      return treeLines(section.root, '', '');
    case 'fields':
      return section.fields.map(([label, value]) => `${label}: ${value}`);
    case 'table':
      return [section.headings, ...section.rows].map((cells) => cells.join(' | '));
    case 'lines':
      return section.lines;
  }
}
