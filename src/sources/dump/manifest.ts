import * as v from 'valibot';
import { COMPLETENESS } from '../../snapshot/coverage.js';
import type { Reading } from '../../snapshot/coverage.js';
import { isRecord } from '../../support/collections.js';
import { DoctorError } from '../../support/errors.js';
import { timestamp, wrongField } from '../../support/validation.js';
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

const textIfSet = v.nullish(v.string());
const NEEDED = v.object({
  formatVersion: v.pipe(v.number(), v.integer()),
  capturedAt: timestamp,
  cluster: v.object({ name: v.string(), cozystackVersion: textIfSet, kubernetesVersion: textIfSet }),
  namespace: textIfSet,
  notes: v.array(v.string()),
  readings: v.array(
    v.object({
      kind: v.string(),
      state: v.picklist(COMPLETENESS),
      namespace: textIfSet,
      name: textIfSet,
      labels: textIfSet,
      fields: textIfSet,
      reason: textIfSet,
    }),
  ),
  files: v.record(v.string(), v.string()),
});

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
  const wrong = wrongField(NEEDED, manifest);
  if (wrong) throw damagedBundle(name, `${MANIFEST} has no valid ${wrong.split('.')[0]}`);
  return manifest as unknown as Manifest;
}
