import type { Kind } from '../resources/kind.js';
import { keyOf, kindIdOf } from '../resources/object.js';
import type { KubeObject, Referent } from '../resources/object.js';
import { selects } from '../resources/selectors.js';
import type { LabelSelector } from '../resources/selectors.js';
import { getOrAdd, groupBy } from '../support/collections.js';
import { coverageOf, isKnown } from './coverage.js';
import type { Coverage, Reading } from './coverage.js';
import type { Scope } from './needs.js';
import type { Origin } from './origin.js';

type Index = Map<string, KubeObject[]>;

/** The projected objects of one cluster at one time: read-only, indexed, in a fixed order. */
export class Snapshot {
  readonly #byKey: Map<string, KubeObject>;
  readonly #byKind: Index;
  readonly #readings: Map<string, Reading[]>;
  readonly #indexes = new Map<string, Index>();

  constructor(
    readonly objects: readonly KubeObject[],
    readonly readings: readonly Reading[],
    readonly origin: Origin,
    /** The kinds that were asked for, by id. */
    readonly kinds: ReadonlyMap<string, Kind>,
  ) {
    this.#byKey = new Map(objects.map((object) => [keyOf(object), object]));
    this.#byKind = groupBy(objects, kindIdOf);
    this.#readings = groupBy(readings, (reading) => `${reading.kind}/${reading.namespace ?? ''}`);
  }

  /** The same, with remedies that reach that cluster. */
  aimedAt(target: Origin['target']): Snapshot {
    return new Snapshot(this.objects, this.readings, { ...this.origin, target }, this.kinds);
  }

  all<T extends KubeObject>(kind: Kind<T>): readonly T[] {
    return (this.#byKind.get(kind.id) ?? []) as T[];
  }

  get<T extends KubeObject>(kind: Kind<T>, namespace: string | undefined, name: string | undefined): T | undefined {
    return name ? (this.find(kind.ref(namespace, name)) as T | undefined) : undefined;
  }

  /** An object of any kind that was read. */
  find(ref: Referent): KubeObject | undefined {
    return this.#byKey.get(keyOf(ref));
  }

  inNamespace<T extends KubeObject>(kind: Kind<T>, namespace: string | undefined): readonly T[] {
    return this.#lookUp(kind, 'namespace', ({ metadata }) => metadata.namespace ?? '', namespace ?? '');
  }

  withLabel<T extends KubeObject>(
    kind: Kind<T>,
    namespace: string | undefined,
    label: string,
    value: string | undefined,
  ) {
    const indexKey = ({ metadata }: T) =>
      metadata.labels?.[label] === undefined ? undefined : `${metadata.namespace ?? ''}/${metadata.labels[label]}`;
    return value === undefined ? [] : this.#lookUp(kind, `label ${label}`, indexKey, `${namespace ?? ''}/${value}`);
  }

  /** The objects of a namespace that a selector matches. An empty selector matches all. */
  select<T extends KubeObject>(kind: Kind<T>, namespace: string | undefined, selector: LabelSelector): readonly T[] {
    const narrowest = Object.entries(selector.matchLabels ?? {})
      .map(([label, value]) => this.withLabel(kind, namespace, label, value))
      .sort((a, b) => a.length - b.length)[0];
    return (narrowest ?? this.inNamespace(kind, namespace)).filter(({ metadata }) =>
      selects(selector, metadata.labels),
    );
  }

  coverage(kind: Kind, scope: Scope = {}): Coverage {
    const namespaces = scope.namespace && !kind.clusterScoped ? ['', scope.namespace] : [''];
    const readings = namespaces.flatMap((namespace) => this.#readings.get(`${kind.id}/${namespace}`) ?? []);
    return coverageOf(readings, scope) ?? { state: 'unreadable', reason: `${kind.resource} were not read` };
  }

  /** Whether every such object was read, so that an empty answer means there is none. */
  knowsAll(kind: Kind, scope: Scope = {}): boolean {
    return isKnown(this.coverage(kind, scope));
  }

  /** True only when the object is proven not to exist. `!get(...)` also holds for one that was not read. */
  isMissing(kind: Kind, namespace: string | undefined, name: string | undefined): boolean {
    return name !== undefined && !this.get(kind, namespace, name) && this.knowsAll(kind, { namespace, name });
  }

  #lookUp<T extends KubeObject>(kind: Kind<T>, by: string, indexKey: (object: T) => string | undefined, key: string) {
    const index = getOrAdd(this.#indexes, `${kind.id} by ${by}`, () => groupBy(this.all(kind), indexKey));
    return (index.get(key) ?? []) as T[] as readonly T[];
  }
}

/** Computes an index or a fact once for each snapshot. */
export function derived<T>(compute: (snapshot: Snapshot) => T): (snapshot: Snapshot) => T {
  const cache = new WeakMap<Snapshot, T>();
  return (snapshot) => {
    if (!cache.has(snapshot)) cache.set(snapshot, compute(snapshot));
    return cache.get(snapshot) as T;
  };
}
