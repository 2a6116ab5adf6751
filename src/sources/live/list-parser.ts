import { isRecord } from '../../support/collections.js';
import { ApiError } from './api-error.js';
import { parseReply } from './client.js';
import type { Sink } from './sink.js';

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

// How many brackets are open around each part of `{"items":[{"metadata":{"managedFields":[…]}}]}`.
const IN_LIST = 1;
const IN_ITEMS = 2;
const IN_METADATA = 4;
const WRITERS_KEY = Buffer.from('"managedFields":');

/**
 * Hands over the items of a list while it arrives, so that no reply is ever held whole. `managedFields`, half of
 * most objects, is cut out before parsing unless it is wanted. The result is the token of the next page, if any.
 */
export class ListParser implements Sink<string | undefined> {
  /** Bytes not yet handed over. The offsets below point into it. */
  #buffer: Buffer = Buffer.alloc(0);
  #scanned = 0;
  #start = 0;
  #cutFrom = -1;
  #cutTo = -1;
  #depth = 0;
  #inString = false;
  #inItems = false;
  /** The list without its items. */
  #envelope = '';
  /** Known once the list has ended. */
  resourceVersion?: string;

  constructor(
    private readonly onItem: (item: unknown) => void,
    private readonly keepsWriters = false,
  ) {}

  write(chunk: Buffer): void {
    const done = this.#start;
    const buffer = (this.#buffer = Buffer.concat([this.#buffer.subarray(done), chunk]));
    this.#start = 0;
    if (this.#cutFrom >= 0) this.#cutFrom -= done;
    if (this.#cutTo >= 0) this.#cutTo -= done;
    const { length } = buffer;
    let at = this.#scanned - done;
    let depth = this.#depth;
    let inString = this.#inString;
    while (at < length) {
      const byte = buffer[at++];
      if (inString) {
        if (byte === QUOTE) inString = false;
        else if (byte === BACKSLASH) at++;
      } else if (byte === QUOTE) inString = true;
      else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
        if (depth <= IN_METADATA) this.#opened(depth, at - 1, byte === OPEN_ARRAY);
        depth++;
      } else if ((byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) && --depth <= IN_METADATA) this.#closed(depth, at - 1);
    }
    this.#scanned = at;
    this.#depth = depth;
    this.#inString = inString;
  }

  end(): string | undefined {
    if (this.#depth > 0) throw new ApiError('network', 'the reply was cut short');
    const list = parseReply(this.#envelope + this.#buffer.toString('utf8', this.#start));
    if (!isRecord(list) || !('items' in list)) throw new ApiError('garbled', 'the reply is not a list');
    const { continue: next, resourceVersion } = isRecord(list.metadata) ? list.metadata : {};
    if (typeof resourceVersion === 'string') this.resourceVersion = resourceVersion;
    return typeof next === 'string' && next ? next : undefined;
  }

  #opened(depth: number, at: number, isArray: boolean): void {
    if (depth === IN_LIST && isArray) {
      this.#inItems = true;
      this.#envelope += this.#buffer.toString('utf8', this.#start, at + 1);
      this.#start = at + 1;
    } else if (depth === IN_ITEMS && this.#inItems) {
      this.#start = at;
    } else if (depth === IN_METADATA && isArray && this.#inItems && !this.keepsWriters && this.#cutFrom < 0) {
      const key = at - WRITERS_KEY.length;
      if (key >= 0 && WRITERS_KEY.compare(this.#buffer, key, at) === 0) this.#cutFrom = at + 1;
    }
  }

  #closed(depth: number, at: number): void {
    if (!this.#inItems) return;
    if (depth === IN_METADATA) {
      if (this.#cutFrom >= 0 && this.#cutTo < 0) this.#cutTo = at;
    } else if (depth === IN_ITEMS) {
      const text = (from: number, to: number) => this.#buffer.toString('utf8', from, to);
      const [start, end] = [this.#start, at + 1];
      this.onItem(parseReply(this.#cutTo < 0 ? text(start, end) : text(start, this.#cutFrom) + text(this.#cutTo, end)));
      this.#cutFrom = this.#cutTo = -1;
      this.#start = end;
    } else if (depth === IN_LIST) {
      this.#inItems = false;
      this.#start = at;
    }
  }
}
