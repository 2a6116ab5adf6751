import { compareReports } from '../diagnosis/compare.js';
import { bySeverity } from '../diagnosis/report.js';
import type { Report } from '../diagnosis/report.js';
import type { Change, WatchEvent } from '../output/watch.js';
import { formatTime } from '../support/time.js';
import { printable } from '../support/words.js';
import type { Looker } from './looks.js';

export interface WatchOptions {
  readonly interval: number;
  readonly signal: AbortSignal;
  readonly emit: (event: WatchEvent) => Promise<void>;
}

/** Remembers what has been shown. What goes out of sight is kept, so it is neither resolved nor new on its return. */
class Tracker {
  constructor(private known: Report) {}

  changeTo(report: Report): Change | undefined {
    const { known } = this;
    const { new: added, worse, lasting, resolved, unchecked } = compareReports(known, report);
    const before = new Map(known.findings.map((finding) => [finding.id, finding]));
    const incidentIds = new Set(known.incidents.map(({ id }) => id));
    const gapsOnlyIn = (one: Report, other: Report) =>
      one.notChecked.filter(({ check }) => !other.notChecked.some((gap) => gap.check === check));
    const fresh = new Set(added.map(({ id }) => id));
    const change = {
      incidents: report.incidents.filter(
        ({ id, findings }) => !incidentIds.has(id) && findings.some((one) => fresh.has(one)),
      ),
      new: added,
      worse,
      better: lasting.filter((finding) => bySeverity(finding, before.get(finding.id) ?? finding) > 0),
      resolved,
      notChecked: gapsOnlyIn(report, known),
      checkedAgain: gapsOnlyIn(known, report).map(({ check }) => check),
    };
    this.known = { ...report, findings: [...report.findings, ...unchecked] };
    return Object.values(change).some((list) => list.length > 0) ? change : undefined;
  }
}

/** Emits the first report, then what changes, until the signal. */
export const watchChanges = (looker: Looker, options: WatchOptions): Promise<void> =>
  keepLooking(looker, options).finally(() => looker.close());

async function keepLooking(looker: Looker, { interval, signal, emit }: WatchOptions): Promise<void> {
  let tracker: Tracker | undefined;
  let isLost = false;
  while (!signal.aborted) {
    const { report, failure } = (await looker.look(signal)) ?? {};
    if (failure && !isLost)
      await emit({ type: 'lost', at: formatTime(Date.now()), reason: printable(failure.message) });
    if (report) {
      const at = report.generatedAt;
      if (isLost) await emit({ type: 'back', at });
      const change = tracker?.changeTo(report);
      if (change) await emit({ type: 'change', at, change, report });
      if (!tracker) await emit({ type: 'report', at, report });
      tracker ??= new Tracker(report);
    }
    isLost = failure !== undefined;
    await looker.rest(interval, signal);
  }
}
