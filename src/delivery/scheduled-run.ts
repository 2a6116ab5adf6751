import type { Diagnosis } from '../diagnosis/diagnosis.js';
import type { Setting } from '../diagnosis/remediation.js';
import type { Observations, Report } from '../diagnosis/report.js';
import { messageOf } from '../support/errors.js';
import { formatTime } from '../support/time.js';
import { count } from '../support/words.js';
import { adopt, advance, advanceBlind, withoutEndings } from './advance.js';
import type { Advance, AdvanceOptions } from './advance.js';
import type { Destination, News } from './destinations/destination.js';
import { tally } from './destinations/message.js';
import type { Pushgateway } from './destinations/pushgateway.js';
import { parseState } from './parse-state.js';
import { FRESH_STATE } from './state.js';
import type { State } from './state.js';
import { Conflict } from './stores/store.js';
import type { Store } from './stores/store.js';

const SAVE_ATTEMPTS = 3;
/** For a first run that cannot read the cluster, and was given no name for it. */
const UNNAMED = 'unnamed';

export interface Plan extends AdvanceOptions {
  readonly store?: Store;
  readonly destinations: readonly Destination[];
  readonly pushgateway?: Pushgateway;
  readonly clusterName?: string;
  /** False for a dump without `--cluster-name`, whose name is only that of its file. */
  readonly namesCluster?: boolean;
  /** Absent when the cluster could not be read. That is told, alerts are still renewed and waiting messages sent. */
  readonly diagnose?: (previous: Observations) => Diagnosis;
  /** Why it could not, in a sentence. */
  readonly failure?: string;
  /** The time of a run that has no diagnosis to take it from. */
  readonly now?: number;
  readonly setting?: Setting;
  readonly stop: AbortSignal;
  readonly log: (line: string) => void;
}

/**
 * Saves what is to be told, tells it, and saves that it was told.
 * Wherever a run dies, the worst that follows is a message sent twice.
 */
export class ScheduledRun {
  /** The names of the destinations that failed, the store included. */
  readonly #failed = new Set<string>();
  #store: Store | undefined;

  constructor(private readonly plan: Plan) {
    this.#store = plan.store;
  }

  async run(): Promise<{ report?: Report; failed: string[] }> {
    const { destinations, pushgateway, stop } = this.plan;
    const news = await this.#record();
    const settlements = await Promise.all(
      destinations.map((destination) =>
        this.#attempt(destination.name, async () => {
          const { outcome, settle } = await destination.deliver(news, stop);
          this.plan.log(`${destination.name}: ${outcome}.`);
          return settle;
        }),
      ),
    );
    await this.#settle(news.state, (state) => settlements.reduce((so, settle) => settle?.(so) ?? so, state));
    // No later run would replace a group under that name.
    if (pushgateway && (news.report || news.cluster !== UNNAMED)) {
      await this.#attempt(pushgateway.name, async () => {
        await pushgateway.push(news, news.report !== undefined && this.#failed.size === 0, stop);
        this.plan.log(`${pushgateway.name}: pushed.`);
      });
    }
    return { report: news.report, failed: [...this.#failed] };
  }

  async #record(): Promise<News> {
    const { destinations, clusterName, setting, failure = '', log } = this.plan;
    for (let attempt = 1; ; attempt++) {
      const { previous, diagnosis, notice } = await this.#diagnose();
      const report = diagnosis && { ...diagnosis.report, notes: diagnosis.report.notes.concat(notice ?? []) };
      const now = report?.generatedAt ?? formatTime(this.plan.now ?? Date.now());
      const cluster = report?.cluster.name ?? clusterName ?? previous.cluster ?? UNNAMED;
      const newsOf = (step: Advance, isSaved: boolean) =>
        destinations.reduce<News>((so, destination) => ({ ...so, state: destination.prepare(so) }), {
          ...{ cluster, now, report, notice, setting, isSaved },
          ...step,
        });
      const step = diagnosis ? advance(previous, diagnosis, this.plan) : advanceBlind(previous, failure, now);
      const hoped = newsOf(step, true);
      if (!(await this.#save(attempt, hoped.state, report))) continue;
      const store = this.#store && !this.#failed.has(this.#store.name) ? this.#store : undefined;
      const news = store ? hoped : newsOf(withoutEndings(previous, step), false);
      const held = step.changes.length - news.changes.length;
      if (notice) log(notice);
      log(`${count(news.state.incidents.length, 'incident')} open; ${tally(news.changes) || 'no change'}.`);
      if (held > 0) log(`Holding back ${count(held, 'ending')} until the state can be saved.`);
      if (report?.notChecked.length) log(`${count(report.notChecked.length, 'check')} could not be completed.`);
      if (store) log(`${store.name}: saved.`);
      return news;
    }
  }

  async #diagnose(): Promise<{ previous: State; diagnosis?: Diagnosis; notice?: string }> {
    const { diagnose, namesCluster } = this.plan;
    const { state, notice } = await this.#load();
    const diagnosis = diagnose?.(state.observations);
    const name = diagnosis?.report.cluster.name;
    if (!diagnose || !namesCluster || state.cluster === undefined || state.cluster === name)
      return { previous: state, diagnosis, notice };
    const fresh = diagnose({});
    return {
      previous: adopt(state, fresh.report),
      diagnosis: fresh,
      notice: `The state was kept for ${state.cluster} and this is ${name}, so incidents that are not here were dropped, not resolved.`,
    };
  }

  async #settle(saved: State, settle: (state: State) => State): Promise<void> {
    let state = saved;
    if (JSON.stringify(settle(state)) === JSON.stringify(state)) return;
    for (let attempt = 1; !(await this.#save(attempt, settle(state))); attempt++) {
      const latest = await this.#load();
      if (!latest.notice) state = latest.state;
    }
  }

  async #load(): Promise<{ state: State; notice?: string }> {
    const store = this.#store;
    if (store) {
      const loaded = await this.#attempt(store.name, async () => parseState(await store.load(), store.name));
      if (loaded) return loaded;
      // It may be whole, so it is not written over. A repeated message is better than none.
      this.#store = undefined;
    }
    const why = this.plan.store
      ? `The state in ${this.plan.store.name} could not be read`
      : 'No state is kept without --configmap or --dir';
    return { state: FRESH_STATE, notice: `${why}, so this run takes every incident as new.` };
  }

  /** False when another run got there first, and it is worth starting over from its state. */
  async #save(attempt: number, state: State, report?: Report): Promise<boolean> {
    const store = this.#store;
    if (!store) return true;
    try {
      await store.save(JSON.stringify(state), report);
    } catch (error) {
      if (error instanceof Conflict && attempt < SAVE_ATTEMPTS) return false;
      this.#fail(store.name, error);
    }
    return true;
  }

  #attempt<T>(name: string, work: () => Promise<T>): Promise<T | undefined> {
    return work().catch((error: unknown) => void this.#fail(name, error));
  }

  #fail(name: string, error: unknown): void {
    if (!this.#failed.has(name)) this.plan.log(`${name}: failed: ${messageOf(error).replace(/\.$/, '')}.`);
    this.#failed.add(name);
  }
}
