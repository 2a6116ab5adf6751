import { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { WorkloadMonitor } from '../../resources/kinds/cozystack.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { VirtualMachine, VirtualMachineInstance } from '../../resources/kinds/kubevirt.js';
import { Pod } from '../../resources/kinds/workloads.js';
import { SnapshotBuilder } from '../../snapshot/builder.js';
import { isKnown } from '../../snapshot/coverage.js';
import type { Coverage } from '../../snapshot/coverage.js';
import { contains, describeNeed, widest } from '../../snapshot/needs.js';
import type { Need, ReadPlan } from '../../snapshot/needs.js';
import { getOrAdd } from '../../support/collections.js';
import { count } from '../../support/words.js';
import { ApiError, hasStatus } from './api-error.js';
import type { ApiClient } from './client.js';
import type { Discovery } from './discovery.js';
import { list } from './list.js';
import type { Lister } from './list.js';
import { tenantParts } from './tenant-parts.js';

export interface Outcome {
  readonly need: Need;
  readonly coverage: Coverage;
  /** The names of what the server sent. */
  readonly names: readonly string[];
  readonly error?: ApiError;
  readonly unasked?: boolean;
}

export interface Server {
  readonly client: ApiClient;
  readonly discovery: Discovery;
  /** Stands in for plain lists, as when they are followed. */
  readonly list?: Lister;
  /** What was forbidden, so that it is not asked for again. */
  readonly refusals: Map<string, ApiError>;
}

/** These go first, so that they are parsed while the many short lists wait on the network. */
const BULKY = [HelmRelease, Pod, VirtualMachine, VirtualMachineInstance, WorkloadMonitor, PersistentVolumeClaim];
const isBulky = ({ kind }: Need) => BULKY.some(({ id }) => id === kind.id);

/** Reads one plan into a builder. A failed request becomes an outcome; it does not stop the others. */
export class PlanReader {
  readonly builder: SnapshotBuilder;
  readonly outcomes: Outcome[] = [];
  /** The namespaces in which an object was found. */
  readonly namespaces = new Set<string | undefined>();
  readonly #reads = new Map<string, Promise<Outcome>>();
  #objects = 0;

  constructor(
    readonly plan: ReadPlan,
    private readonly server: Server,
    private readonly onProgress?: (status: string) => void,
  ) {
    this.builder = new SnapshotBuilder(plan);
  }

  async readAll(): Promise<this> {
    const requests = this.plan.requests.toSorted((a, b) => Number(isBulky(b)) - Number(isBulky(a)));
    let done = 0;
    await Promise.all(
      requests.map(async (request) => {
        if (await this.#isOfUse(request)) await this.#readOrNarrow(request);
        this.onProgress?.(`${++done} of ${requests.length} lists, ${count(this.#objects, 'object')}`);
      }),
    );
    // These are no outcomes: what cannot be read of them is listed as not judged, and is no gap.
    await Promise.all(this.builder.renderedNeeds().map((need) => this.read(need)));
    return this;
  }

  read(need: Need): Promise<Outcome> {
    return getOrAdd(this.#reads, describeNeed(need), () => this.#list(need));
  }

  /** What only explains kinds that are not installed is not worth a request. */
  async #isOfUse({ explains = [] }: Need): Promise<boolean> {
    const served = await Promise.all(explains.map((kind) => this.server.discovery.find(kind)));
    return served.length === 0 || served.some(({ state }) => state !== 'absent');
  }

  /** Who may not list a whole kind may still be allowed the parts that checks name. */
  async #readOrNarrow(request: Need): Promise<void> {
    const outcome = await this.#readFewest(request);
    this.outcomes.push(outcome);
    if (!hasStatus(outcome.error, 403)) return;
    const parts = this.plan.needs.filter(
      (part) => part !== request && part.kind.id === request.kind.id && contains(request, part),
    );
    await Promise.all(widest(parts).map((part) => this.#readOrNarrow(part)));
  }

  async #readFewest(request: Need): Promise<Outcome> {
    const parts = await tenantParts(request, this.plan.namespace, () => this.#machineNames());
    if (!parts) return this.read(request);
    // Without VMs no address is asked for, which must not pass for a list that the server answered.
    if (parts.length === 0) return { need: request, names: [], coverage: { state: 'complete' }, unasked: true };
    const outcomes = await Promise.all(parts.map((part) => this.read(part)));
    const worst = outcomes.find(({ coverage }) => coverage.state !== 'complete');
    if (worst?.error) this.outcomes.push(...outcomes.filter(({ error }) => !error));
    const reason = worst?.error && `cannot list ${describeNeed(request)}: ${worst.error.message}`;
    const state = worst?.coverage.state ?? 'complete';
    return { names: [], error: worst?.error, need: request, coverage: { state, ...(reason && { reason }) } };
  }

  async #machineNames(): Promise<readonly string[] | undefined> {
    const { requests, namespace } = this.plan;
    const all = requests.find((request) => request.kind.id === VirtualMachine.id && contains(request, { namespace }));
    const outcome = all && (await this.read(all));
    return outcome && isKnown(outcome.coverage) ? outcome.names : undefined;
  }

  async #list(need: Need): Promise<Outcome> {
    const { client, discovery, refusals } = this.server;
    const served = await discovery.find(need.kind);
    const names: string[] = [];
    if (served.state === 'absent') return { need, names, coverage: served };
    const listType = { apiVersion: served.apiVersion, kind: need.kind.kind };
    try {
      const refusal = refusals.get(describeNeed(need));
      if (refusal) throw refusal;
      await (this.server.list ?? list)(client, need, served.apiVersion, (item) => {
        this.#objects++;
        names.push((item as { metadata?: { name?: string } }).metadata?.name ?? '');
        this.namespaces.add(this.builder.add(item, listType)?.metadata.namespace);
      });
      return { need, names, coverage: { state: 'complete' } };
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (hasStatus(error, 403)) refusals.set(describeNeed(need), error);
      const vanished = served.guessed
        ? `discovery of ${need.kind.group} failed: ${served.guessed.message}`
        : 'its API was removed during the run';
      const isPartial = names.length > 0;
      const why = error.status === 404 ? vanished : error.message;
      const reason = `cannot list ${isPartial ? 'all ' : ''}${describeNeed(need)}: ${why}`;
      return { need, names, error, coverage: { state: isPartial ? 'partial' : 'unreadable', reason } };
    }
  }
}
