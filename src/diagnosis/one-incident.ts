import { DoctorError } from '../support/errors.js';
import { listOf } from '../support/words.js';
import type { Incident, NotChecked } from './report.js';

const SHORT_ID = 6;

/** Enough of an id to type, and to tell a thousand incidents apart almost always. */
export const shortId = (id: string): string => id.slice(0, SHORT_ID);

export function idPrefix(typed: string): string {
  if (/^[0-9a-f]{1,12}$/i.test(typed)) return typed.toLowerCase();
  throw new DoctorError(
    `"${typed}" is not an incident id.`,
    'Ids look like 93a1d0. Run cozy doctor for the open ones.',
  );
}

/** The incident whose id begins so, if any. */
export function incidentNamed<T extends Pick<Incident, 'id'>>(incidents: readonly T[], prefix: string): T | undefined {
  const matches = incidents.filter(({ id }) => id.startsWith(prefix));
  if (matches.length <= 1) return matches[0];
  const ids = matches.map(({ id }) => id);
  throw new DoctorError(`The id ${prefix} fits ${ids.length} incidents.`, `Give more of it: ${listOf(ids)}.`);
}

/** The incident that a run is limited to. */
export interface Followed {
  /** Its id, or the beginning of it. */
  readonly id: string;
  /** The ids of the findings that earlier looks saw in it. */
  readonly findings?: ReadonlySet<string>;
}

/** The incident itself, and its symptoms that have outlived their cause and so stand under ids of their own. */
export function whatRemains(incidents: readonly Incident[], { id, findings }: Followed): Incident[] {
  const itself = incidentNamed(incidents, id);
  return incidents.filter((incident) => incident === itself || incident.roots.every((root) => findings?.has(root)));
}

/** Once it has been seen, metrics that cannot be read leave it as unknown as any other gap does. */
export const unheardGaps = ({ findings }: Followed, unheard: readonly string[] = []): NotChecked[] =>
  findings?.size ? unheard.map((check) => ({ check, reason: 'its metrics could not be read' })) : [];

/** The checks whose gaps could hide it: all, until it has been seen. */
export const couldHide = ({ findings }: Followed, check: string): boolean =>
  !findings?.size || [...findings].some((id) => id.startsWith(`${check}:`));
