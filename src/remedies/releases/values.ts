import type { ValuesOrigin } from '../../facts/releases/values-origin.js';
import { mergePatch } from '../changes.js';
import type { Patch } from '../operation.js';

type Values = Readonly<Record<string, unknown>>;

/** Merges values in at their origin. That starts a Helm upgrade, so its step is at least disruptive. */
export const setValues = ({ target, path }: ValuesOrigin, values: Values): Patch | undefined =>
  target &&
  path &&
  mergePatch(
    target,
    path.reduceRight<Values>((inner, key) => ({ [key]: inner }), values),
  );
