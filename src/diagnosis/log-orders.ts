import { containerStatusOf, targetsOf } from '../facts/logs/targets.js';
import { Pod } from '../resources/kinds/workloads.js';
import { logKey } from '../snapshot/evidence-requests.js';
import type { LogOrder, LogRequest, LogTarget } from '../snapshot/evidence-requests.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { groupBy, present, uniqueBy } from '../support/collections.js';
import type { Draft } from './draft.js';
import type { Incident } from './report.js';

/** Logs, each run of a container counted. The rest of a run's budget is for metrics and for finding leaders. */
const MOST_LOGS = 48;
const MOST_IN_SAMPLE = 3;

interface Asked {
  readonly draft: Draft;
  readonly of: LogRequest['of'];
  readonly targets: readonly LogTarget[];
}

const keyOfTargets = ({ targets }: Asked) => targets.map(logKey).join();

/** Advice on a healthy object is worth no request. */
const isFault = ({ severity, early }: Draft) => severity !== 'info' || early;

/** For each check among the drafts, the logs of its first finding that has some. */
function askedBy(drafts: readonly Draft[], snapshot: Snapshot): Asked[] {
  const byCheck = new Map<string, Asked[]>();
  for (const draft of drafts) {
    if (!isFault(draft) || byCheck.has(draft.check.id)) continue;
    const asked = present(draft.verdict.logs ?? [])
      .map((request) => ({ draft, of: request.of, targets: targetsOf(snapshot, request) }))
      .filter(({ targets }) => targets.length > 0);
    // Replicas fail alike, so one of them speaks for all.
    const distinct = uniqueBy(asked, (one) => (one.of === 'container' ? one.targets[0]?.container : keyOfTargets(one)));
    if (distinct.length > 0) byCheck.set(draft.check.id, distinct);
  }
  return [...byCheck.values()].flat();
}

/** The logs of an incident's roots. Where no root has a failing container, a symptom's log may tell more. */
function sampleOf({ roots, findings }: Incident, drafts: ReadonlyMap<string, Draft>, snapshot: Snapshot): Asked[] {
  const askedByAll = (ids: readonly string[]) => askedBy(present(ids.map((id) => drafts.get(id))), snapshot);
  const ofRoots = askedByAll(roots);
  const ofSymptoms = ofRoots.some(({ of }) => of === 'container') ? [] : askedByAll(findings.slice(roots.length));
  return uniqueBy([...ofRoots, ...ofSymptoms], keyOfTargets).slice(0, MOST_IN_SAMPLE);
}

function faultBehind(same: readonly Asked[], targets: readonly LogTarget[], snapshot: Snapshot): string {
  const runs = targets.map(({ namespace, pod: name, container }) => {
    const pod = snapshot.get(Pod, namespace, name);
    const status = containerStatusOf(pod, container);
    return [pod?.metadata.uid, status?.restartCount, status?.ready, Boolean(status?.state?.running)];
  });
  return JSON.stringify([runs, same.map(({ draft }) => [draft.id, draft.verdict.since]).sort()]);
}

/**
 * The logs to read for a diagnosis, most wanted first: one sample for each incident, the worst incident first, and
 * each kind of fault once before any twice. `incidents` are in the report's order.
 */
export function logOrders(drafts: readonly Draft[], incidents: readonly Incident[], snapshot: Snapshot): LogOrder[] {
  const byId = new Map(drafts.map((draft) => [draft.id, draft]));
  const samples = incidents.map((incident) => sampleOf(incident, byId, snapshot));
  const seen = new Map<string, number>();
  const inTurns = samples
    .map((sample) => {
      const [first] = sample;
      const kind = `${first?.draft.check.id} ${first?.targets[0]?.container}`;
      const turn = seen.get(kind) ?? 0;
      seen.set(kind, turn + 1);
      return { sample, turn };
    })
    .sort((a, b) => a.turn - b.turn)
    .flatMap(({ sample }) => sample);
  const orders: LogOrder[] = [];
  let left = MOST_LOGS;
  for (const same of groupBy(inTurns, keyOfTargets).values()) {
    const [first] = same;
    if (!first || (left -= first.targets.length) < 0) break;
    orders.push({ of: first.of, targets: first.targets, fault: faultBehind(same, first.targets, snapshot) });
  }
  return orders;
}
