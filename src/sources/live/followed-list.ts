import type { Need } from '../../snapshot/needs.js';
import { MINUTE, SECOND } from '../../support/time.js';
import { ApiError, hasStatus } from './api-error.js';
import type { ApiClient } from './client.js';
import { list, requestFor } from './list.js';
import type { Sink } from './sink.js';
import type { ApiRequest } from './transport.js';
import { watchSink } from './watch-parser.js';
import type { Item, WatchEvent } from './watch-parser.js';

/** Sends one watch, and settles when its stream ends. */
export type Stream = (request: ApiRequest, sink: Sink<void>, signal: AbortSignal) => Promise<void>;

/** A shorter list costs less to read again than its bookmarks do. */
const BOOKMARKS_FROM = 50;
const STREAM_LIFE = 15 * MINUTE;
/** A stream that ends sooner is not opened again at once, as whatever cut it will cut the next. */
const SHORTEST_LIFE = SECOND;

const keyOf = ({ metadata }: Item) => `${metadata.namespace}/${metadata.name}`;

/** One list, kept current by a watch. Whenever the watch cannot vouch for it, it is listed again. */
export class FollowedList {
  /** As text, which is compact, and which the projection cannot alter. */
  #items = new Map<string, string>();
  #version?: string;
  #refusal?: ApiError;
  #listedAt = -Infinity;
  #watch?: AbortController;
  #mayWatch = true;

  constructor(
    private readonly need: Need,
    private readonly apiVersion: string,
    private readonly onChange: () => void,
  ) {}

  /** A list that is not watched is believed for `freshFor` milliseconds, and so is a refusal. */
  async read(client: ApiClient, onItem: (item: unknown) => void, freshFor: number): Promise<void> {
    if (!this.#watch && performance.now() - this.#listedAt >= freshFor) return this.#list(client, onItem);
    if (this.#refusal) throw this.#refusal;
    for (const text of this.#items.values()) onItem(JSON.parse(text));
  }

  /** Resolves once the server has taken or refused the watch. */
  follow(stream: Stream): Promise<void> {
    if (this.#watch || !this.#mayWatch || !this.#version) return Promise.resolve();
    const watch = (this.#watch = new AbortController());
    const began = performance.now();
    return new Promise((opened) => {
      void this.#keepWatching(stream, watch.signal, opened).finally(() => {
        opened();
        if (watch.signal.aborted) return;
        // One that fails at once leaves its list to age, so that it costs no more than polling.
        this.#watch = this.#version = undefined;
        if (performance.now() - began >= SHORTEST_LIFE) this.forget();
        if (this.#mayWatch) this.onChange();
      });
    });
  }

  forget(): void {
    this.#watch?.abort();
    this.#watch = this.#version = undefined;
    this.#listedAt = -Infinity;
  }

  async #list(client: ApiClient, onItem: (item: unknown) => void): Promise<void> {
    const items = new Map<string, string>();
    const began = performance.now();
    this.forget();
    this.#refusal = undefined;
    try {
      this.#version = await list(client, this.need, this.apiVersion, (item) => {
        if ((item as Partial<Item> | null)?.metadata) items.set(keyOf(item as Item), JSON.stringify(item));
        onItem(item);
      });
      this.#items = items;
      this.#listedAt = began;
    } catch (error) {
      if (hasStatus(error, 403)) [this.#refusal, this.#listedAt] = [error, began];
      throw error;
    }
  }

  /** Goes on from the last version when a stream ends or is cut. Ends when that cannot be done. */
  async #keepWatching(stream: Stream, signal: AbortSignal, opened: () => void): Promise<void> {
    const { path, query } = requestFor(this.need, this.apiVersion);
    for (let mayResume = true; mayResume && !signal.aborted;) {
      let openedAt = Infinity;
      const watch = {
        watch: true,
        resourceVersion: this.#version,
        allowWatchBookmarks: this.#items.size >= BOOKMARKS_FROM,
        // Spread, so that the streams do not all end together.
        timeoutSeconds: Math.round((STREAM_LIFE * (1 + Math.random())) / SECOND),
      };
      const onOpen = () => {
        openedAt = performance.now();
        opened();
      };
      const sink = watchSink(onOpen, (event) => this.#apply(event));
      const failure = await stream({ path, query: { ...query, ...watch } }, sink, signal).catch(
        (error: unknown) => error,
      );
      if (hasStatus(failure, 403) || hasStatus(failure, 405)) this.#mayWatch = false;
      const wasCut = !failure || (failure instanceof ApiError && failure.fault === 'network');
      mayResume = wasCut && performance.now() - openedAt >= SHORTEST_LIFE;
    }
  }

  #apply({ type, object }: WatchEvent): void {
    this.#version = object.metadata.resourceVersion ?? this.#version;
    if (type === 'BOOKMARK') return;
    if (!this.need.kind.keepsWriters) delete object.metadata.managedFields;
    if (type === 'DELETED') this.#items.delete(keyOf(object));
    else this.#items.set(keyOf(object), JSON.stringify(object));
    this.onChange();
  }
}
