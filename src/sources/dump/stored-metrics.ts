import * as v from 'valibot';
import { COMPLETENESS } from '../../snapshot/coverage.js';
import type { Scrape } from '../../snapshot/evidence.js';

const texts = v.record(v.string(), v.string());
const STORED = v.array(
  v.object({
    request: v.object({
      of: v.picklist(['pod', 'service']),
      namespace: v.string(),
      name: v.string(),
      port: v.union([v.number(), v.string()]),
      scheme: v.optional(v.picklist(['http', 'https'])),
      path: v.optional(v.string()),
      query: v.optional(texts),
      families: v.array(v.string()),
    }),
    state: v.picklist(COMPLETENESS),
    reason: v.optional(v.string()),
    samples: v.array(v.object({ name: v.string(), labels: texts, value: v.pipe(v.string(), v.transform(Number)) })),
  }),
);

/** Values are strings, since JSON has no NaN and no infinity. */
export const formatScrapes = (scrapes: readonly Scrape[]): string =>
  `${JSON.stringify(
    scrapes.map((scrape) => ({
      ...scrape,
      samples: scrape.samples.map((one) => ({ ...one, value: String(one.value) })),
    })),
    null,
    1,
  )}\n`;

export function parseScrapes(text: string): Scrape[] | undefined {
  try {
    return v.parse(STORED, JSON.parse(text));
  } catch {
    return undefined;
  }
}
