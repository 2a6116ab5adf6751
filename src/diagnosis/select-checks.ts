import { AREAS } from '../checks/check.js';
import type { Check } from '../checks/check.js';
import { ALL_CHECKS } from '../checks/index.js';
import { unique } from '../support/collections.js';
import { DoctorError } from '../support/errors.js';
import { didYouMean } from '../support/words.js';

export const unknownCheck = (name: string, known: readonly string[]): DoctorError =>
  new DoctorError(`There is no check "${name}".`, didYouMean(name, known) ?? 'Run `cozy doctor explain` for the list.');

/** Applies `--check` and `--skip`, which take ids and areas. */
export function selectChecks(
  offered: readonly Check[],
  only: readonly string[] = [],
  skip: readonly string[] = [],
): Check[] {
  const known: string[] = unique([...[...ALL_CHECKS, ...offered].map(({ id }) => id), ...AREAS]);
  const unknown = [...only, ...skip].find((name) => !known.includes(name));
  if (unknown !== undefined) throw unknownCheck(unknown, known);
  const isIn = (names: readonly string[], { id, area }: Check) => names.includes(id) || names.includes(area);
  const selected = offered.filter((check) => (only.length === 0 || isIn(only, check)) && !isIn(skip, check));
  if (selected.length === 0) {
    throw new DoctorError(
      '--check and --skip leave no check to run.',
      'Upgrade hazards run only in `cozy doctor upgrade`, and reboot checks in `cozy doctor node NAME --can-reboot`.',
    );
  }
  return selected;
}
