import { needsOf } from '../checks/needs.js';
import type { Area, Check, Explanation } from '../checks/check.js';
import { describeNeed, planReads } from '../snapshot/needs.js';

/** What `explain` prints of a check, and what docs/checks.md is made from. */
export interface CheckReference extends Explanation {
  readonly id: string;
  readonly area: Area;
  readonly title: string;
  readonly thresholds: readonly {
    readonly name: string;
    readonly default: number | string;
    readonly meaning: string;
  }[];
  readonly reads: readonly string[];
}

export const EXPLANATION_HEADINGS: readonly (readonly [keyof Explanation, string])[] = [
  ['detects', 'What it detects'],
  ['why', 'Why it happens'],
  ['lookAlikes', 'What looks like it'],
  ['remedy', 'Remedy'],
  ['never', 'What not to do'],
];

export const AREA_TITLES: Readonly<Record<Area, string>> = {
  releases: 'Releases',
  vms: 'VMs and disks',
  platform: 'Platform',
  applications: 'Applications',
  cluster: 'The cluster beneath',
  upgrade: 'Upgrade hazards',
  reboot: 'Before a reboot',
};

export const referenceOf = (check: Check): CheckReference => ({
  id: check.id,
  area: check.area,
  title: check.title,
  ...check.explanation,
  thresholds: Object.entries(check.thresholds ?? {}).map(([name, threshold]) => ({ name, ...threshold })),
  reads: planReads(needsOf(check)).requests.map(describeNeed),
});
