import { groupBy, unique } from '../support/collections.js';
import { count, listOf, shorten } from '../support/words.js';
import { scrubLog } from './builder.js';
import type { Coverage } from './coverage.js';
import { scrubText } from './credentials/index.js';
import { isConsole } from './evidence-requests.js';
import { Evidence } from './evidence.js';
import type { Log, Sample, Scrape } from './evidence.js';
import { Snapshot } from './snapshot.js';

const LONGEST_REASON = 200;
const MOST_REASONS = 3;

/** One note for each reason, since a missing right refuses every request alike. */
function notesOn<T extends Coverage>(answers: readonly T[], what: string, nameOf: (answer: T) => string): string[] {
  const failed = [...groupBy(answers, ({ state, reason }) => (state === 'unreadable' ? reason : undefined))];
  const notes = failed.map(
    ([reason, same]) => `Could not read the ${what} of ${listOf(unique(same.map(nameOf)), 2)}: ${reason}.`,
  );
  const rest = failed.slice(MOST_REASONS).flatMap(([, same]) => same.map(nameOf));
  return rest.length === 0
    ? notes
    : [...notes.slice(0, MOST_REASONS), `Nor the ${what} of ${count(unique(rest).length, 'other')}.`];
}

const scrubSample = (sample: Sample): Sample => ({
  ...sample,
  labels: Object.fromEntries(Object.entries(sample.labels).map(([label, value]) => [label, scrubText(value)])),
});

/**
 * The only way for evidence into a snapshot that a builder made. It is scrubbed of what the objects lost, and what
 * could not be read becomes a note.
 */
export function withEvidence(
  snapshot: Snapshot,
  answers: { readonly logs?: readonly Log[]; readonly scrapes?: readonly Scrape[] },
): Snapshot {
  if (!answers.logs?.length && !answers.scrapes?.length) return snapshot;
  const reasonOf = ({ reason }: Coverage, namespace: string) =>
    reason && { reason: shorten(scrubLog(snapshot, namespace, reason), LONGEST_REASON) };
  const logs = (answers.logs ?? [])
    .filter(({ container }) => !isConsole(container))
    .map((log) => ({ ...log, ...reasonOf(log, log.namespace), text: scrubLog(snapshot, log.namespace, log.text) }));
  const scrapes = (answers.scrapes ?? []).map((scrape) => ({
    ...scrape,
    ...reasonOf(scrape, scrape.request.namespace),
    samples: scrape.samples.map(scrubSample),
  }));
  const { objects, readings, origin, kinds, evidence } = snapshot;
  const notes = unique([
    ...(origin.notes ?? []),
    ...notesOn(scrapes, 'metrics', ({ request }) => `${request.namespace}/${request.name}`),
    ...notesOn(logs, 'log', ({ namespace, pod }) => `${namespace}/${pod}`),
  ]);
  const all = new Evidence([...evidence.logs, ...logs], [...evidence.scrapes, ...scrapes]);
  return new Snapshot(objects, readings, { ...origin, notes }, kinds, all);
}
