import type { Reading } from '../../snapshot/coverage.js';
import { isRecord } from '../../support/collections.js';
import { DoctorError } from '../../support/errors.js';
import { parseTime } from '../../support/time.js';
import { BadFile } from './errors.js';

export const BUNDLE_FORMAT = 'cozy-doctor-bundle';
export const BUNDLE_VERSION = 1;
export const MANIFEST = 'manifest.json';
export const METRICS_FILE = 'metrics.json';
export const OBJECTS_FOLDER = 'objects/';

/** Described in docs/bundles.md. Within a format version, fields may be added and never changed. */
export interface Manifest {
  readonly format: typeof BUNDLE_FORMAT;
  readonly formatVersion: number;
  readonly capturedAt: string;
  readonly toolVersion: string;
  readonly cluster: {
    readonly name: string;
    readonly cozystackVersion: string | null;
    readonly kubernetesVersion?: string;
  };
  /** Set when the bundle is limited to one namespace. */
  readonly namespace?: string;
  /** What was removed, in sentences. */
  readonly removed: readonly string[];
  readonly notes: readonly string[];
  readonly readings: readonly Reading[];
  /** The SHA-256 of every other file, by path. */
  readonly files: Readonly<Record<string, string>>;
}

const isText = (value: unknown) => typeof value === 'string';
const isTextIfSet = (value: unknown) => value === undefined || value === null || isText(value);
const isListOf = (value: unknown, isItem: (item: unknown) => boolean) => Array.isArray(value) && value.every(isItem);
const isReading = (value: unknown) =>
  isRecord(value) &&
  isText(value.kind) &&
  ['complete', 'absent', 'partial', 'unreadable'].includes(value.state as string) &&
  [value.namespace, value.name, value.labels, value.fields, value.reason].every(isTextIfSet);

const FIELDS: Record<string, (value: unknown) => boolean> = {
  formatVersion: Number.isInteger,
  capturedAt: (value) => isText(value) && parseTime(value) !== undefined,
  cluster: (value) =>
    isRecord(value) && isText(value.name) && [value.cozystackVersion, value.kubernetesVersion].every(isTextIfSet),
  namespace: isTextIfSet,
  notes: (value) => isListOf(value, isText),
  readings: (value) => isListOf(value, isReading),
  files: (value) => isRecord(value) && Object.values(value).every(isText),
};

export const damagedBundle = (name: string, why: string): BadFile =>
  new BadFile(
    name,
    `is a damaged bundle: ${why}`,
    'Ask for it again. If it was edited on purpose, unpack it and pass its objects folder to --from.',
  );

/** Undefined for some other program's manifest.json. */
export function parseManifest(name: string, text: string): Manifest | undefined {
  if (!text.includes(`"${BUNDLE_FORMAT}"`)) return undefined;
  let manifest: unknown;
  try {
    manifest = JSON.parse(text);
  } catch {
    throw damagedBundle(name, `${MANIFEST} is not valid JSON`);
  }
  if (!isRecord(manifest) || manifest.format !== BUNDLE_FORMAT) return undefined;
  if (typeof manifest.formatVersion === 'number' && manifest.formatVersion > BUNDLE_VERSION) {
    throw new DoctorError(
      `Cannot read ${name}: it is a bundle of format version ${manifest.formatVersion}, and this release reads up to ${BUNDLE_VERSION}.`,
      'Upgrade cozy doctor.',
    );
  }
  const wrong = Object.entries(FIELDS).find(([field, isRight]) => !isRight(manifest[field]));
  if (wrong) throw damagedBundle(name, `${MANIFEST} has no valid ${wrong[0]}`);
  return manifest as unknown as Manifest;
}
