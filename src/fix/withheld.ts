import { scrubText } from '../snapshot/credentials/index.js';
import { RemovedValues, PLATFORM } from '../snapshot/removed-values.js';
import { Scrubber } from '../snapshot/scrubber.js';
import type { LiveObject } from './cluster-objects.js';
import type { Field } from './fields.js';

const FREE_TEXT = /"(?:cloudInit|userData|networkData)\w*":|last-applied-configuration":/;

/** A list that changes its length, or a map that is removed, is one value with all that stands in it. */
function holdsCredential({ path, from, to }: Field): boolean {
  return [from, to].some((value) => {
    const text = JSON.stringify({ [path.findLast((key) => typeof key === 'string') ?? '']: value });
    return FREE_TEXT.test(text) || scrubText(text) !== text;
  });
}

/** A field as a plan or a journal may hold it. */
export const disclosed = (field: Field): Field =>
  holdsCredential(field) ? { path: field.path, withheld: true } : field;

/** Validation and webhooks quote the object that they refuse, also the parts that the change left alone. */
export function scrubRefusal(refusal: string, object: LiveObject | undefined): string {
  const removed = new RemovedValues();
  const { kind = '', metadata, spec, data } = (object ?? {}) as Partial<LiveObject & { spec: unknown; data: unknown }>;
  removed.addDifference(PLATFORM, [spec, data], undefined);
  return new Scrubber(removed, metadata ? [{ apiVersion: '', kind, metadata }] : []).scrubLog(refusal, undefined);
}
