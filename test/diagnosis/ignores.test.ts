import { expect, it } from 'vitest';
import { Node } from '../../src/resources/kinds/node.js';
import { readyNode } from '../support/builders/cluster.js';
import { reportOf } from '../support/diagnose.js';
import { flagging } from '../support/links.js';
import { findingsOn } from '../../src/verdicts/verdict.js';

const nodes = ['cause', 'symptom', 'deeper', 'other', 'both'].map((name) => readyNode(name));
const [cause, symptom, deeper, other, both] = nodes;
const ofBoth = flagging('both', Node, both);
const checks = [
  flagging('cause', Node, cause),
  flagging('symptom', Node, symptom, cause),
  flagging('deeper', Node, deeper, symptom),
  flagging('other', Node, other),
  { ...ofBoth, examine: () => ({ ...ofBoth.examine(), causes: [findingsOn(cause), findingsOn(other)] }) },
];
const onCause = { reason: 'under repair', matches: ({ check }) => check === 'cause' };
const left = (rule) =>
  reportOf(nodes, { checks, settings: { ignore: [rule] } })
    .findings.map(({ check }) => check)
    .sort();

it('covers symptoms only when asked, and never one that has another cause too', () => {
  expect(left(onCause)).toEqual(['both', 'deeper', 'other', 'symptom']);
  expect(left({ ...onCause, symptoms: true })).toEqual(['both', 'other']);
});

it('covers an incident by the beginning of its id', () => {
  const { id } = reportOf(nodes, { checks }).incidents.find(({ title }) => title === 'cause');
  expect(left({ reason: 'known', incident: id.slice(0, 4), matches: () => true })).toEqual(['other']);
});

it('applies a rule for one cluster only there', () => {
  expect(left({ ...onCause, cluster: 'prod' })).toContain('cause');
  expect(left({ ...onCause, cluster: 'test' })).not.toContain('cause');
});
