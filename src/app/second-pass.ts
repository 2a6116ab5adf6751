import type { RunOptions } from '../diagnosis/run-checks.js';
import { metricsRequests } from '../diagnosis/metrics-requests.js';
import { withEvidence } from '../snapshot/evidence-intake.js';
import type { LogOrder } from '../snapshot/evidence-requests.js';
import { logKey } from '../snapshot/evidence-requests.js';
import type { Log, Scrape } from '../snapshot/evidence.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { tellingLogs } from '../sources/log-tail.js';
import type { EvidenceReader } from '../sources/source.js';
import { MINUTE } from '../support/time.js';

/** A program that keeps running may come to say more about the same fault. */
const FRESH_FOR = 10 * MINUTE;

/** The metrics of the last look. A watch looks at every change, and must not scrape as often. */
export class MetricsMemory {
  /** In milliseconds. */
  freshFor = 0;
  #last?: { readonly asked: string; readonly scrapes: Scrape[]; readonly at: number };

  async withMetrics(snapshot: Snapshot, options: RunOptions, reader: EvidenceReader): Promise<Snapshot> {
    const requests = metricsRequests(snapshot, options);
    if (requests.length === 0) return snapshot;
    const [asked, at] = [JSON.stringify(requests), performance.now()];
    if (this.#last?.asked !== asked || at - this.#last.at >= this.freshFor)
      this.#last = { asked, at, scrapes: await reader.scrape(requests) };
    return withEvidence(snapshot, { scrapes: this.#last.scrapes });
  }
}

const keyOf = ({ targets, fault }: LogOrder) => `${targets.map(logKey).join()} ${fault}`;

/** The logs of the last look, so that a watch or a wait reads them once for a fault that does not change. */
export class LogMemory {
  #known = new Map<string, { readonly logs: readonly Log[]; readonly time: number }>();

  async withLogs(snapshot: Snapshot, orders: readonly LogOrder[], reader: EvidenceReader): Promise<Snapshot> {
    const { time } = snapshot.origin;
    const wanted = new Set(orders.map(keyOf));
    const known = new Map([...this.#known].filter(([key, read]) => wanted.has(key) && time - read.time < FRESH_FOR));
    const unread = orders.filter((order) => !known.has(keyOf(order)));
    const answers = unread.length > 0 ? await reader.logs(unread) : [];
    unread.forEach((order, index) => known.set(keyOf(order), { logs: tellingLogs(answers[index] ?? []), time }));
    // A refusal lasts, but a timeout may not.
    const lasts = ({ state, reason }: Log) => state !== 'unreadable' || reason === 'forbidden';
    this.#known = new Map([...known].filter(([, { logs }]) => logs.length > 0 && logs.every(lasts)));
    return withEvidence(snapshot, { logs: orders.flatMap((order) => known.get(keyOf(order))?.logs ?? []) });
  }
}
