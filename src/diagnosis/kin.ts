import { step } from '../remedies/step.js';
import { nameOf } from '../resources/object.js';
import { groupBy } from '../support/collections.js';
import { parseTime } from '../support/time.js';
import { count } from '../support/words.js';
import { isLoud } from '../verdicts/verdict.js';
import type { Group, Kin } from '../verdicts/verdict.js';
import type { Draft } from './draft.js';

const MOST_REMEDIES = 3;

const startOf = ({ verdict }: Draft) => parseTime(verdict.since) ?? NaN;

/** Each wave holds those that began within the window after its first. */
function wavesOf(members: readonly Draft[], { within }: Kin): Draft[][] {
  if (within === undefined) return [[...members]];
  const waves: Draft[][] = [];
  for (const member of members.filter((one) => !Number.isNaN(startOf(one))).sort((a, b) => startOf(a) - startOf(b))) {
    const wave = waves.at(-1);
    if (wave?.[0] && startOf(member) - startOf(wave[0]) <= within) wave.push(member);
    else waves.push([member]);
  }
  return waves;
}

function groupOf(members: readonly Draft[], first: Draft, kin: Kin): Group {
  const own =
    members.length <= MOST_REMEDIES
      ? members.flatMap(({ verdict }) => verdict.remedy)
      : [
          ...first.verdict.remedy,
          step(
            `Treat the ${count(members.length - 1, 'other')} like ${nameOf(first.resource)}; --verbose gives the steps of each.`,
          ),
        ];
  return {
    key: kin.within === undefined ? `kin ${kin.key}` : `kin ${kin.key} ${first.verdict.since}`,
    describe: ({ length }) => ({ title: kin.title(length), remedy: [...(kin.remedy ?? []), ...own] }),
  };
}

/** The group that each root joins because of what it has in common with others. */
export function kinGroups(drafts: readonly Draft[]): Map<Draft, Group> {
  const families = groupBy(drafts, (draft) => {
    const { kin } = draft.verdict;
    return kin && draft.causes.length === 0 && (isLoud(draft) || draft.early) ? kin.key : undefined;
  });
  const groups = new Map<Draft, Group>();
  for (const family of families.values()) {
    const kin = family[0]?.verdict.kin;
    for (const wave of kin ? wavesOf(family, kin) : []) {
      const group = kin && wave[0] && wave.length >= kin.least && groupOf(wave, wave[0], kin);
      if (group) for (const member of wave) groups.set(member, group);
    }
  }
  return groups;
}
