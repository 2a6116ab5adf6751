import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { CHECKS } from '../../src/checks/index.js';
import { planFor } from '../../src/diagnosis/diagnose.js';
import { groupBy, unique } from '../../src/support/collections.js';

const verbs = ['get', 'list'];
const sorted = (texts: string[]) => unique(texts).sort();

/** A kind that is only ever read by name is granted by name. RBAC cannot narrow a list by label. */
function rulesFor({ requests }: ReturnType<typeof planFor>) {
  const kinds = [...groupBy(requests, ({ kind }) => kind.id).values()].map((ofKind) => ({
    kind: ofKind[0].kind,
    names: ofKind.every(({ name }) => name) ? sorted(ofKind.map(({ name }) => name)) : undefined,
  }));
  const byGroup = groupBy(kinds, ({ kind }) => kind.group);
  return sorted([...byGroup.keys()]).flatMap((group) => {
    const whole = byGroup.get(group).flatMap(({ kind, names }) => (names ? [] : kind.plural));
    const named = byGroup.get(group).filter(({ names }) => names);
    return [
      ...(whole.length > 0 ? [{ apiGroups: [group], resources: sorted(whole), verbs }] : []),
      ...named.map(({ kind, names }) => ({
        apiGroups: [group],
        resources: [kind.plural],
        resourceNames: names,
        verbs,
      })),
    ];
  });
}

const rules = rulesFor(planFor({ checks: CHECKS }));

test("the chart's ClusterRole grants what the checks declare", async () => {
  const header = "# Generated from the checks' declarations by `npm run docs`.\n";
  await expect(header + dump({ rules }, { flowLevel: 3, noRefs: true })).toMatchFileSnapshot(
    '../../deploy/chart/files/cluster-role-rules.yaml',
  );
});

test('it reaches ConfigMaps, which often hold credentials, only by name', () => {
  const names = rules.filter(({ resources }) => resources.includes('configmaps')).map((rule) => rule.resourceNames);
  expect(names).toEqual([['cozystack-version']]);
});

test('it holds no wildcard and no kind of secret', () => {
  const granted = rules.flatMap(({ apiGroups, resources }) => [...apiGroups, ...resources]);
  expect(granted).toContain('helmreleases');
  expect(granted.filter((name) => /\*|secret/.test(name))).toEqual([]);
});
