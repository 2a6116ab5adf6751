import compareVersions from 'semver/functions/compare.js';
import parse from 'semver/functions/parse.js';

export interface Version {
  /** As written, without the leading v. */
  readonly text: string;
  readonly major: number;
  readonly minor: number;
  readonly patch: number;
}

/** Takes `v1.6.2`, `1.7.0-rc.1` and `1.6`. */
export function parseVersion(source: string | undefined): Version | undefined {
  const parsed = parse(source?.trim().replace(/^(v?\d+\.\d+)$/, '$1.0'));
  return parsed ? { text: parsed.version, major: parsed.major, minor: parsed.minor, patch: parsed.patch } : undefined;
}

/** A release candidate counts as the release that it becomes. */
export function isAtLeast({ major, minor, patch }: Version, floor: string): boolean {
  return compareVersions(`${major}.${minor}.${patch}`, parseVersion(floor)?.text ?? floor) >= 0;
}

/** The Cozystack release lines whose behaviour the checks know. */
export const KNOWN_LINES = ['1.4', '1.5', '1.6', '1.7'] as const;
export type Line = (typeof KNOWN_LINES)[number];

/** Undefined for an unknown, older or newer version. */
export const lineOf = (version: Version | undefined): Line | undefined =>
  KNOWN_LINES.find((line) => line === `${version?.major}.${version?.minor}`);

/** The version in an image's tag. A registry may have a port, and a digest may follow. */
export const imageVersion = (image: string | undefined): Version | undefined =>
  parseVersion(/:([^:/]+)$/.exec(image?.split('@')[0] ?? '')?.[1]);
