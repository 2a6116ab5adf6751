import { coverageOf, isKnown } from '../../snapshot/coverage.js';
import type { Reading } from '../../snapshot/coverage.js';
import type { ReadPlan } from '../../snapshot/needs.js';
import { groupBy, unique } from '../../support/collections.js';
import { args, commandLine, cozy } from '../../support/shell.js';
import { listOf } from '../../support/words.js';

interface Extent {
  /** The ids of the kinds of which the dump holds an object. */
  readonly held: ReadonlySet<string>;
  /** Nothing in the dump speaks against `--assume-complete`. */
  readonly mayBeWhole: boolean;
}

const FEW = 3;

/** Says what the dump lacks or what it holds, whichever is short, and how to collect the rest. */
export function noteOnGaps(
  plan: ReadPlan,
  readings: readonly Reading[],
  { held, mayBeWhole }: Extent,
): string | undefined {
  const { namespace, requests } = plan;
  const byKind = groupBy(readings, ({ kind }) => kind);
  const lacking = requests.filter((request) => {
    const coverage = coverageOf(byKind.get(request.kind.id) ?? [], request);
    return !coverage || !(isKnown(coverage) || (coverage.byNamespace && !request.namespace));
  });
  const kinds = unique(lacking.map(({ kind }) => kind.resource));
  if (kinds.length === 0) return undefined;
  const shown = unique(requests.filter(({ kind }) => held.has(kind.id)).map(({ kind }) => kind.plural));
  let extent = `The dump lacks some or all objects of ${kinds.length} of the ${byKind.size} kinds that the checks read.`;
  if (kinds.length <= FEW) extent = `The dump lacks some or all ${listOf(kinds)}.`;
  else if (shown.length > 0 && shown.length <= FEW)
    extent = `Of the ${byKind.size} kinds that the checks read, the dump holds only ${listOf(shown)}.`;
  const otherwise = mayBeWhole ? ' If the cluster has no more, add --assume-complete.' : '';
  const command = commandLine(cozy(namespace ? args`doctor bundle -n ${namespace}` : args`doctor bundle`));
  return `${extent}${otherwise} To collect the rest, run this against the cluster: ${command}`;
}
