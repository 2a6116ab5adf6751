import type { Run } from '../run.js';
import compareVersions from 'semver/functions/compare.js';
import { isAtLeast, parseVersion } from '../../resources/version.js';
import type { Version } from '../../resources/version.js';
import { installedVersion, migrationStamp } from '../../snapshot/installation.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { DoctorError } from '../../support/errors.js';

/** For each line, the newest release whose notes the hazards cover. A patch release can bring hazards too. */
const NEWEST_COVERED = ['1.4.6', '1.5.4', '1.6.5', '1.7.0'] as const;

/** The migration stamp that a finished upgrade to each release leaves. */
const STAMPS = [
  { release: '1.3.0', stamp: 39 },
  { release: '1.4.0', stamp: 40 },
  { release: '1.5.0', stamp: 45 },
  { release: '1.5.4', stamp: 46 },
  { release: '1.6.0', stamp: 54 },
  { release: '1.7.0', stamp: 61 },
] as const;
const OLDEST_COVERED = '1.4.0';

export interface Target extends Version {
  /** Set when only a line was given, such as `1.6`. */
  readonly line?: string;
}

const lineText = ({ major, minor }: Version) => `${major}.${minor}`;
const newestCoveredOf = (version: Version) => NEWEST_COVERED.find((one) => one.startsWith(`${lineText(version)}.`));
const isAfter = (a: Version, b: Version) => compareVersions(a.text, b.text) > 0;

/** A line alone means its newest covered release, since that is what an operator installs. */
export function parseTarget(input: string): Target {
  const version = parseVersion(input);
  if (!version) throw new DoctorError(`"${input}" is not a Cozystack version.`, 'Write it like 1.7.0, v1.7.0 or 1.7.');
  if (!/^v?\d+\.\d+$/.test(input.trim())) return version;
  return { ...(parseVersion(newestCoveredOf(version)) ?? version), line: lineText(version) };
}

export function stampOf(snapshot: Snapshot): number | undefined {
  const stamp = migrationStamp(snapshot)?.data?.version?.trim() ?? '';
  return /^\d+$/.test(stamp) ? Number(stamp) : undefined;
}

/** The oldest release that has run this many migrations. */
const releaseAt = (reached: number) => parseVersion(STAMPS.findLast(({ stamp }) => stamp <= reached)?.release);

export const stampDueAt = (version: Version): number | undefined =>
  STAMPS.findLast(({ release }) => isAtLeast(version, release))?.stamp;

export interface UpgradePath {
  /** The operator's version, or failing that the oldest that fits the stamp. */
  readonly installed?: Version;
  /** Where the hazards start: before `installed` while its migrations have not all run. */
  readonly from?: Version;
  readonly to: Target;
  readonly unfinished: boolean;
  /** False when the target is installed already. */
  readonly moves: boolean;
}

export function upgradePath(snapshot: Snapshot, target: Target): UpgradePath {
  const operator = installedVersion(snapshot);
  const stamp = stampOf(snapshot);
  const stamped = stamp === undefined ? undefined : releaseAt(stamp);
  const installed = operator ?? stamped;
  const unfinished = operator !== undefined && stamp !== undefined && stamp < (stampDueAt(operator) ?? 0);
  const from = unfinished ? stamped : installed;
  const isOnLine = installed && target.line === lineText(installed) && isAfter(installed, target);
  const to = isOnLine ? installed : target;
  return { installed, from, to, unfinished, moves: !from || isAfter(to, from) };
}

export function refuseDowngrade({ installed, to }: UpgradePath): void {
  if (!installed || !isAfter(installed, to)) return;
  throw new DoctorError(
    `Cozystack ${to.text} is older than the installed ${installed.text}, and migrations cannot be run backwards.`,
    `Give --to a version from ${installed.text} on.`,
  );
}

/** The releases that bring a hazard, or `every` upgrade. */
export type Steps = 'every' | readonly [string, ...string[]];

/** A release candidate counts as the release that it becomes. From an unknown version no step is assumed. */
export function crosses({ from, to, moves }: UpgradePath, steps: Steps): boolean {
  if (steps === 'every') return moves;
  return from !== undefined && steps.some((step) => !isAtLeast(from, step) && isAtLeast(to, step));
}

/** Why the hazards that were checked may not be all. */
export function unknownsOf({ from, to, moves }: UpgradePath): string[] {
  const unknowns: string[] = [];
  if (!moves) return unknowns;
  if (!from) unknowns.push('the installed version is unknown, so the hazards of no release were checked');
  else if (!isAtLeast(from, OLDEST_COVERED))
    unknowns.push(`the hazards of releases up to ${OLDEST_COVERED} are unknown`);
  const newest = newestCoveredOf(to) ?? NEWEST_COVERED.at(-1);
  if (newest && compareVersions(`${lineText(to)}.${to.patch}`, newest) > 0) {
    unknowns.push(
      `the hazards of ${to.text} are unknown to this build, which stops at ${newest}; read the release notes`,
    );
  }
  return unknowns;
}

export const isCrossed = ({ snapshot, upgradeTo }: Run, steps: Steps): boolean =>
  upgradeTo !== undefined && crosses(upgradePath(snapshot, upgradeTo), steps);
