import { expect, it } from 'vitest';
import { Node } from '../../src/resources/kinds/node.js';
import { MINUTE } from '../../src/support/time.js';
import { silentNode } from '../support/builders/cluster.js';
import { reportOf } from '../support/diagnose.js';
import { flagging } from '../support/links.js';

function incidentsOf(ages, kin) {
  const nodes = ages.map((age, at) => silentNode(`n${at}`, age));
  const base = flagging('lost', Node, nodes[0]);
  const check = {
    ...base,
    subjects: ({ snapshot }) => snapshot.all(Node),
    examine: (node) => ({
      ...base.examine(),
      since: node.status?.conditions?.[0]?.lastTransitionTime,
      kin: { key: 'lost', title: (count) => `${count} lost`, ...kin },
    }),
  };
  return reportOf(nodes, { checks: [check] }).incidents;
}

it('makes one incident of those that began together, and leaves the others their own ids', () => {
  const kin = { least: 2, within: MINUTE };
  const incidents = incidentsOf(['3h', '30m', '30m20s', '29m30s', '28m'], kin);
  expect(incidents.map(({ title }) => title)).toEqual(['3 lost', 'lost', 'lost']);
  expect(incidents[1].id).toBe(incidentsOf(['3h'], kin)[0].id);
});

it('takes a few that are alike for chance, and keeps the id as more join', () => {
  const [two, three, four] = [2, 3, 4].map((length) => incidentsOf(Array(length).fill('1h'), { least: 3 }));
  expect([two.length, three.length, four[0].id]).toEqual([2, 1, three[0].id]);
});
