import type { Run } from '../facts/run.js';
import { KNOWN_LINES, lineOf } from '../resources/version.js';

/** For a remedy that depends on the version: why none can be given. Undefined for a known version. */
export function versionCaveat({ version }: Run): string | undefined {
  if (lineOf(version)) return undefined;
  return version
    ? `Cozystack ${version.text} is outside the versions this tool knows (${KNOWN_LINES[0]} to ${KNOWN_LINES.at(-1)})`
    : 'The Cozystack version is unknown';
}
