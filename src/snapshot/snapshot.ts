import type { Kind } from '../resources/kind.js';
import { kindIdOf, labelOf } from '../resources/object.js';
import type { KubeObject, Referent } from '../resources/object.js';
import { selects } from '../resources/selectors.js';
import type { LabelSelector } from '../resources/selectors.js';
import { getOrAdd, groupBy } from '../support/collections.js';
import { coverageOf, isKnown } from './coverage.js';
import type { Coverage, Reading } from './coverage.js';
import { Evidence } from './evidence.js';
import type { Scope } from './needs.js';
import type { Origin } from './origin.js';

/** The objects of one kind in one namespace. Many small maps stay in the processor's cache where one large one does not. */
class Shelf {
  readonly #byName: Map<string, KubeObject>;
  #byLabel?: Map<string, Map<string, KubeObject[]>>;

  constructor(readonly objects: readonly KubeObject[]) {
    this.#byName = new Map(objects.map((object) => [object.metadata.name, object]));
  }

  named(name: string): KubeObject | undefined {
    return this.#byName.get(name);
  }

  labelled(label: string, value: string): readonly KubeObject[] | undefined {
    this.#byLabel ??= new Map<string, Map<string, KubeObject[]>>();
    return getOrAdd(this.#byLabel, label, () => groupBy(this.objects, (object) => labelOf(object, label))).get(value);
  }
}

function shelve(objects: readonly KubeObject[]): Map<string, Shelf> {
  const byNamespace = groupBy(objects, ({ metadata }) => metadata.namespace ?? '');
  return new Map([...byNamespace].map(([namespace, inside]) => [namespace, new Shelf(inside)]));
}

/** The projected objects of one cluster at one time: read-only, indexed, in a fixed order. */
export class Snapshot {
  readonly #byKind: Map<string, KubeObject[]>;
  readonly #shelves: Map<string, Map<string, Shelf>>;
  readonly #readings: Map<string, Reading[]>;

  constructor(
    readonly objects: readonly KubeObject[],
    readonly readings: readonly Reading[],
    readonly origin: Origin,
    /** The kinds that were asked for, by id. */
    readonly kinds: ReadonlyMap<string, Kind>,
    readonly evidence = new Evidence(),
  ) {
    this.#byKind = groupBy(objects, kindIdOf);
    this.#shelves = new Map([...this.#byKind].map(([id, ofKind]) => [id, shelve(ofKind)]));
    this.#readings = groupBy(readings, (reading) => `${reading.kind}/${reading.namespace ?? ''}`);
  }

  /** The same, with remedies that reach that cluster. */
  aimedAt(target: Origin['target']): Snapshot {
    return new Snapshot(this.objects, this.readings, { ...this.origin, target }, this.kinds, this.evidence);
  }

  all<T extends KubeObject>(kind: Kind<T>): readonly T[] {
    return (this.#byKind.get(kind.id) ?? []) as T[];
  }

  get<T extends KubeObject>(kind: Kind<T>, namespace: string | undefined, name: string | undefined): T | undefined {
    return name ? (this.#shelf(kind.id, kind.clusterScoped ? '' : namespace)?.named(name) as T | undefined) : undefined;
  }

  /** An object of any kind that was read. */
  find(ref: Referent): KubeObject | undefined {
    const { namespace, name } = 'metadata' in ref ? ref.metadata : ref;
    return this.#shelf(kindIdOf(ref), namespace)?.named(name);
  }

  inNamespace<T extends KubeObject>(kind: Kind<T>, namespace: string | undefined): readonly T[] {
    return (this.#shelf(kind.id, namespace)?.objects ?? []) as readonly T[];
  }

  withLabel<T extends KubeObject>(
    kind: Kind<T>,
    namespace: string | undefined,
    label: string,
    value: string | undefined,
  ): readonly T[] {
    return ((value !== undefined && this.#shelf(kind.id, namespace)?.labelled(label, value)) || []) as readonly T[];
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

  #shelf(kindId: string, namespace = ''): Shelf | undefined {
    return this.#shelves.get(kindId)?.get(namespace);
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
