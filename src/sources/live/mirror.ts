import type { Need } from '../../snapshot/needs.js';
import { describeNeed } from '../../snapshot/needs.js';
import { getOrAdd } from '../../support/collections.js';
import type { Following } from '../source.js';
import type { ApiClient } from './client.js';
import { FollowedList } from './followed-list.js';
import type { Stream } from './followed-list.js';
import { Slots } from './slots.js';

const OPENED_AT_ONCE = 6;

/** The lists of a cluster that is read again and again: each is listed once, and then follows a watch. */
export class Mirror implements Following {
  readonly #lists = new Map<string, FollowedList>();
  readonly #wanted = new Set<FollowedList>();
  readonly #opening = new Slots(OPENED_AT_ONCE);
  #hasChanged = false;
  #isStopped = false;
  #wake?: () => void;

  constructor(
    private readonly stream: Stream,
    /** How long a list that cannot be watched is believed, in milliseconds. */
    private readonly freshFor: number,
  ) {}

  readonly list = async (client: ApiClient, need: Need, apiVersion: string, onItem: (item: unknown) => void) => {
    const onChange = () => {
      this.#hasChanged = true;
      this.#wake?.();
    };
    const key = `${apiVersion} ${describeNeed(need)} ${need.fields}`;
    const followed = getOrAdd(this.#lists, key, () => new FollowedList(need, apiVersion, onChange));
    // A read has begun, and will see all that has changed so far.
    if (this.#wanted.size === 0) this.#hasChanged = false;
    this.#wanted.add(followed);
    await followed.read(client, onItem, this.freshFor);
    return undefined;
  };

  /** For a server that cannot be reached or is starting: its streams, even if open, say nothing of the cluster. */
  distrust(): void {
    for (const followed of this.#lists.values()) followed.forget();
  }

  /** Watches are opened here and not by the first read, which is all that a wait on a healthy cluster needs. */
  async change(signal: AbortSignal): Promise<void> {
    if (this.#wanted.size > 0) this.#followWhatWasRead();
    if (!this.#hasChanged && !signal.aborted) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        signal.addEventListener('abort', () => resolve(), { once: true });
      });
    }
  }

  stop(): void {
    this.#isStopped = true;
    this.distrust();
  }

  #followWhatWasRead(): void {
    for (const [key, followed] of this.#lists) {
      if (this.#wanted.has(followed)) {
        void this.#opening.run(async () => (this.#isStopped ? undefined : followed.follow(this.stream)));
      } else {
        followed.forget();
        this.#lists.delete(key);
      }
    }
    this.#wanted.clear();
  }
}
