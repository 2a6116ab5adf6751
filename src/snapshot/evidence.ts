import type { Coverage } from './coverage.js';
import { isAmong, logKey, scrapeKey } from './evidence-requests.js';
import type { LogTarget, MetricsRequest } from './evidence-requests.js';

/** The end of a log. It is `partial` where a limit cut off its newest lines, and empty when `unreadable`. */
export interface Log extends LogTarget, Coverage {
  readonly text: string;
}

export interface Sample {
  /** Empty for the result of a query that drops the name. */
  readonly name: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly value: number;
}

/** The answer to a request for metrics. Only when it is `complete` does a missing sample mean anything. */
export interface Scrape extends Coverage {
  readonly request: MetricsRequest;
  readonly samples: readonly Sample[];
}

/** The logs and metrics that were read after a snapshot's objects. */
export class Evidence {
  readonly #logs: Map<string, Log>;
  readonly #scrapes: Map<string, Scrape>;

  constructor(
    readonly logs: readonly Log[] = [],
    readonly scrapes: readonly Scrape[] = [],
  ) {
    this.#logs = new Map(logs.map((log) => [logKey(log), log]));
    this.#scrapes = new Map(scrapes.map((scrape) => [scrapeKey(scrape.request), scrape]));
  }

  log(target: LogTarget): Log | undefined {
    return this.#logs.get(logKey(target));
  }

  /**
   * Undefined if nobody tried, as with most dumps or `--no-metrics`. A failed attempt is `unreadable`, and the report
   * has a note on it already. Where checks share an endpoint, the samples are of all their families.
   */
  scrape(request: MetricsRequest): Scrape | undefined {
    const scrape = this.#scrapes.get(scrapeKey(request));
    // An older bundle may have kept fewer families than are asked for now.
    return scrape && request.families.every((family) => isAmong(scrape.request.families, family)) ? scrape : undefined;
  }
}
