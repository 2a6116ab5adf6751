import type { Kind } from '../resources/kind.js';
import { keyOf, kindIdOf } from '../resources/object.js';
import type { KubeObject } from '../resources/object.js';
import { compareText, isRecord } from '../support/collections.js';
import type { Coverage, Reading } from './coverage.js';
import { readingsFor } from './narrow.js';
import { askedFor, scopeOf } from './needs.js';
import type { Need, ReadPlan } from './needs.js';
import type { Origin } from './origin.js';
import { Projection } from './projection.js';
import { keepsRendered, renderedKind, renderedNeeds, withRendered } from './rendered.js';
import { Scrubber } from './scrubber.js';
import { Snapshot } from './snapshot.js';

/** The only way to a Snapshot: sources add raw objects, and record how completely they read each kind. */
export class SnapshotBuilder {
  readonly kinds: ReadonlyMap<string, Kind>;
  readonly #isAskedFor: Map<string, (object: KubeObject) => boolean>;
  readonly #projection = new Projection();
  readonly #objects = new Map<string, KubeObject>();
  readonly #readings: Reading[] = [];

  constructor(readonly plan: ReadPlan) {
    this.kinds = new Map(plan.requests.map(({ kind }) => [kind.id, kind]));
    this.#isAskedFor = new Map([...this.kinds].map(([id, kind]) => [id, askedFor(plan, kind)]));
  }

  /**
   * Projects an object and keeps it if the plan asks for it. A later copy replaces an earlier one.
   * `listType` is the type of the list it came in, as the items of built-in kinds carry none.
   */
  add(raw: unknown, listType?: { apiVersion: string; kind: string }): KubeObject | undefined {
    if (!isRecord(raw)) return undefined;
    const { apiVersion = listType?.apiVersion, kind: kindName = listType?.kind } = raw;
    if (!apiVersion || typeof apiVersion !== 'string' || typeof kindName !== 'string') return undefined;
    const type = { apiVersion, kind: kindName };
    const kind = this.kinds.get(kindIdOf(type)) ?? renderedKind(this.plan, type);
    const object = kind && this.#projection.project(kind, raw, apiVersion);
    if (!object || !(this.#isAskedFor.get(kind.id)?.(object) ?? keepsRendered(this.plan, object))) return undefined;
    this.#objects.set(keyOf(object), object);
    return object;
  }

  /** What the releases added so far render, of kinds that the plan does not name. */
  renderedNeeds(): Need[] {
    return renderedNeeds(this.plan, this.#objects.values());
  }

  record(read: Need, coverage: Coverage): void {
    this.#readings.push({ kind: read.kind.id, ...scopeOf(read), ...coverage });
  }

  /** Records what a dump says of itself, as far as the plan asks for it. */
  recordAll(readings: readonly Reading[], whyUnknown?: (kind: Kind) => string): void {
    for (const reading of readingsFor(this.plan, readings, whyUnknown)) this.#readings.push(reading);
  }

  finish(origin: Origin): Snapshot {
    const objects = [...this.#objects].sort(([a], [b]) => compareText(a, b)).map(([, object]) => object);
    const scrubber = new Scrubber(this.#projection.removed, objects);
    for (const object of objects) scrubber.scrubObject(object);
    const readings = this.#readings.toSorted((a, b) => compareText(JSON.stringify(a), JSON.stringify(b)));
    scrubbers.set(objects, scrubber);
    return new Snapshot(objects, readings, origin, withRendered(this.kinds, objects));
  }
}

// Kept beside the Snapshot and not in it, so that nothing which prints one can reach the removed values.
const scrubbers = new WeakMap<readonly KubeObject[], Scrubber>();

/** Scrubs a pod's log of what was removed from the objects of a snapshot that a builder made. */
export function scrubLog(snapshot: Snapshot, namespace: string | undefined, log: string): string {
  const scrubber = scrubbers.get(snapshot.objects);
  if (!scrubber) throw new Error('The snapshot does not know what was removed from it.');
  return scrubber.scrubLog(log, namespace);
}
