import * as v from 'valibot';
import { parseTime } from './time.js';

export const timestamp = v.pipe(
  v.string(),
  v.check((text) => parseTime(text) !== undefined),
);

/** The path of the first field that does not fit, such as `incidents.0.id`; empty for the whole, undefined if all fits. */
export function wrongField(schema: v.GenericSchema, value: unknown): string | undefined {
  const [issue] = v.safeParse(schema, value, { abortEarly: true }).issues ?? [];
  return issue && (v.getDotPath(issue) ?? '');
}
