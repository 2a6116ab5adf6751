import { SnapshotBuilder } from '../../snapshot/builder.js';
import type { Coverage } from '../../snapshot/coverage.js';
import { contains, describeNeed } from '../../snapshot/needs.js';
import type { Need, ReadPlan } from '../../snapshot/needs.js';
import { count } from '../../support/words.js';
import { ApiError, hasStatus } from './api-error.js';
import type { ApiClient } from './client.js';
import type { Discovery } from './discovery.js';
import { list } from './list.js';

export interface Outcome {
  readonly need: Need;
  readonly coverage: Coverage;
  /** How many objects the server sent. */
  readonly arrived: number;
  readonly error?: ApiError;
}

export interface Server {
  readonly client: ApiClient;
  readonly discovery: Discovery;
  /** What was forbidden, so that it is not asked for again. */
  readonly refusals: Map<string, ApiError>;
}

const widest = (needs: readonly Need[]) =>
  needs.filter((inner) => !needs.some((outer) => outer !== inner && contains(outer, inner)));

/** Reads one plan into a builder. A failed request becomes an outcome; it does not stop the others. */
export class PlanReader {
  readonly builder: SnapshotBuilder;
  readonly outcomes: Outcome[] = [];
  /** The namespaces in which an object was found. */
  readonly namespaces = new Set<string | undefined>();
  #objects = 0;

  constructor(
    readonly plan: ReadPlan,
    private readonly server: Server,
    private readonly onProgress?: (status: string) => void,
  ) {
    this.builder = new SnapshotBuilder(plan);
  }

  async readAll(): Promise<this> {
    const { requests } = this.plan;
    let done = 0;
    await Promise.all(
      requests.map(async (request) => {
        await this.#readOrNarrow(request);
        this.onProgress?.(`${++done} of ${requests.length} lists, ${count(this.#objects, 'object')}`);
      }),
    );
    return this;
  }

  /** Who may not list a whole kind may still be allowed the parts that checks name. */
  async #readOrNarrow(request: Need): Promise<void> {
    const outcome = await this.read(request);
    this.outcomes.push(outcome);
    if (!hasStatus(outcome.error, 403)) return;
    const parts = this.plan.needs.filter(
      (part) => part !== request && part.kind.id === request.kind.id && contains(request, part),
    );
    await Promise.all(widest(parts).map((part) => this.#readOrNarrow(part)));
  }

  async read(need: Need): Promise<Outcome> {
    const { client, discovery, refusals } = this.server;
    const served = await discovery.find(need.kind);
    if (served.state === 'absent') return { need, arrived: 0, coverage: served };
    const listType = { apiVersion: served.apiVersion, kind: need.kind.kind };
    let arrived = 0;
    try {
      const refusal = refusals.get(describeNeed(need));
      if (refusal) throw refusal;
      await list(client, need, served.apiVersion, (item) => {
        arrived++;
        this.#objects++;
        const object = this.builder.add(item, listType);
        this.namespaces.add(object?.metadata.namespace);
      });
      return { need, arrived, coverage: { state: 'complete' } };
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (hasStatus(error, 403)) refusals.set(describeNeed(need), error);
      const vanished = served.guessed
        ? `discovery of ${need.kind.group} failed: ${served.guessed.message}`
        : 'its API was removed during the run';
      const why = error.status === 404 ? vanished : error.message;
      const reason = `cannot list ${arrived > 0 ? 'all ' : ''}${describeNeed(need)}: ${why}`;
      return { need, arrived, error, coverage: { state: arrived > 0 ? 'partial' : 'unreadable', reason } };
    }
  }
}
