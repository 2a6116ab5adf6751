import { isAtLeast, parseVersion } from '../../resources/version.js';
import type { Version } from '../../resources/version.js';
import { args, cozy } from '../../support/shell.js';
import { query } from '../reads.js';
import { step } from '../step.js';
import type { Step } from '../step.js';
import type { KnownCause } from './known-cause.js';

type Fix = Pick<KnownCause, 'fixedIn'>;

/** A fix in 1.5.4 and 1.6.2 is missing from 1.6.0, although that is newer than 1.5.4. */
export function isFixed({ fixedIn = [] }: Fix, version: Version | undefined): boolean {
  if (!version) return false;
  const inOwnLine = fixedIn.find((fix) => fix.startsWith(`${version.major}.${version.minor}.`));
  const floor = inOwnLine ?? fixedIn.at(-1);
  return floor !== undefined && isAtLeast(version, floor);
}

/** The nearest version with the fix. */
const nextFix = ({ fixedIn = [] }: Fix, version: Version | undefined): string | undefined =>
  version ? fixedIn.find((fix) => !isAtLeast(version, fix)) : fixedIn.at(-1);

export function linkOf(cause: KnownCause): string | undefined {
  const [fix] = cause.fixedIn ?? [];
  return cause.link ?? (fix && `https://github.com/cozystack/cozystack/blob/main/docs/changelogs/v${fix}.md`);
}

export function upgradeStep(cause: Fix, version: Version | undefined): Step | undefined {
  const fix = parseVersion(nextFix(cause, version));
  return (
    fix &&
    step(
      `See what stands in the way of an upgrade to Cozystack ${fix.text}, which has the fix.`,
      query(cozy(args`doctor upgrade --to ${fix.text}`)),
    )
  );
}
