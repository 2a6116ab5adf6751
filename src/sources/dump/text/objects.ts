import { isRecord } from '../../../support/collections.js';
import type { Receiver } from './splitter.js';

export interface ObjectType {
  readonly apiVersion: string;
  readonly kind: string;
}

export interface RawObject extends ObjectType {
  readonly metadata: { readonly name: string; readonly namespace?: unknown };
  readonly [field: string]: unknown;
}

export interface ObjectSink {
  object(raw: RawObject): void;
  /** The objects since the last call were one document. */
  endOfDocument?(document: { isList: boolean; hasMore: boolean }): void;
}

const WATCH_EVENTS = new Set<unknown>(['ADDED', 'MODIFIED', 'ERROR']);

const isNamed = (value: unknown): value is Record<string, unknown> =>
  isRecord(value) && isRecord(value.metadata) && typeof value.metadata.name === 'string';
const isList = (value: Record<string, unknown>): boolean => 'items' in value && !isNamed(value);
const isText = (value: unknown): value is string => typeof value === 'string' && value !== '';
const isTyped = (value: Record<string, unknown>) => isText(value.apiVersion) && isText(value.kind);

/** Finds the Kubernetes objects in documents: single ones, lists, typed lists, arrays and watch events. */
export class ObjectFinder implements Receiver {
  objects = 0;
  documents = 0;
  lists = 0;
  /** Objects that lack a name, or whose kind nothing told. */
  untyped = 0;
  /** The API server's refusals, as curl saves them, in the words of kubectl. */
  readonly failures: string[] = [];
  /** The items of a `PodList` name no kind, and the list may name it only after them. */
  #waiting: Record<string, unknown>[] = [];

  constructor(
    private readonly sink: ObjectSink,
    private readonly assumedType?: ObjectType,
  ) {}

  item(value: unknown): void {
    if (isRecord(value) && isTyped(value) && 'metadata' in value && !isNamed(value) && !isList(value)) this.untyped++;
    this.#take(value);
  }

  #take(value: unknown): void {
    if (Array.isArray(value)) for (const inner of value) this.item(inner);
    else if (isNamed(value)) {
      if (isTyped(value)) this.#emit(value);
      else this.#waiting.push(value);
    } else if (isRecord(value)) {
      if (isList(value)) this.document(value);
      else if (WATCH_EVENTS.has(value.type)) this.#take(value.object);
      else if (value.kind === 'Status' && value.status === 'Failure' && this.failures.length < 1000)
        this.failures.push(`Error from server (${String(value.reason)}): ${String(value.message)}`);
    }
  }

  document(value: unknown): void {
    const list = isRecord(value) && isList(value) ? value : undefined;
    if (typeof value === 'object' && value !== null) this.documents++;
    if (list) this.lists++;
    this.#take(list ? list.items : value);
    const kind = isText(list?.kind) ? /^(.+)List$/.exec(list.kind)?.[1] : undefined;
    const type = kind && isText(list?.apiVersion) ? { apiVersion: list.apiVersion, kind } : this.assumedType;
    for (const raw of this.#waiting.splice(0)) {
      if (type) this.#emit({ ...raw, apiVersion: type.apiVersion, kind: type.kind });
      else this.untyped++;
    }
    this.sink.endOfDocument?.({
      isList: !isNamed(value),
      hasMore: isRecord(list?.metadata) && Boolean(list.metadata.continue),
    });
  }

  #emit(raw: Record<string, unknown>): void {
    this.objects++;
    this.sink.object(raw as RawObject);
  }
}
