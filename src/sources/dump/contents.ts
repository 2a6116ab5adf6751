import type { Kind } from '../../resources/kind.js';
import { kindIdOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { SnapshotBuilder } from '../../snapshot/builder.js';
import type { Coverage, Reading } from '../../snapshot/coverage.js';
import type { ReadPlan } from '../../snapshot/needs.js';
import type { ClockSource } from '../../snapshot/origin.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { getOrAdd, present } from '../../support/collections.js';
import { DoctorError } from '../../support/errors.js';
import { count, didYouMean, listOf, shorten } from '../../support/words.js';
import { SAVE_OBJECTS } from './errors.js';
import { Heartbeats } from './heartbeats.js';
import { noteOnGaps } from './gap-note.js';
import { Losses } from './losses.js';
import type { ObjectSink, RawObject } from './text/objects.js';

export interface Clock {
  readonly time: number;
  readonly source: ClockSource;
  /** The collector wrote it down, so no copying has changed it. */
  readonly isRecorded?: boolean;
}

export const namespaceOf = ({ metadata }: RawObject): string =>
  typeof metadata.namespace === 'string' ? metadata.namespace : '';

/** Refuses a `-n` that the dump knows nothing of: a mistyped name would read as a healthy namespace. */
export function requireNamespace(name: string, wanted: string | undefined, known: ReadonlySet<string>): void {
  if (!wanted || known.has(wanted)) return;
  throw new DoctorError(
    `${name} holds nothing of the namespace ${wanted}.`,
    didYouMean(wanted, known) ?? 'Leave out -n.',
  );
}

/** The objects of one or more dumps, and what the dumps tell about how complete they are. */
export class DumpContents {
  readonly notes: string[] = [];
  readonly losses = new Losses();
  readonly versions: { cozystackVersion?: string; kubernetesVersion?: string } = {};
  /** A collector that saves only some objects was at work, so `--assume-complete` cannot be true. */
  selective = false;
  readonly #builder: SnapshotBuilder;
  /** By kind id: the namespaces that were listed, or `''` for all. */
  readonly #listed = new Map<string, Set<string>>();
  readonly #stated = new Map<string, Coverage>();
  readonly #kindsSeen = new Set<string>();
  readonly #namespaces = new Set<string>();
  readonly #heartbeats = new Heartbeats();
  /** What the builder kept, for the tables that name objects. */
  readonly #kept: KubeObject[] = [];
  #clock: Clock | undefined;
  #objects = 0;
  /** The kind of the first object, if it came outside any list, as `kubectl get KIND NAME` prints it. */
  #alone: Kind | undefined;

  constructor(
    readonly plan: ReadPlan,
    private readonly onProgress?: (status: string) => void,
  ) {
    this.#builder = new SnapshotBuilder(plan);
  }

  get kinds(): Kind[] {
    return [...this.#builder.kinds.values()];
  }

  /** Keeps an object, and concludes nothing about the others of its kind. */
  add(raw: RawObject): Kind | undefined {
    const id = kindIdOf(raw);
    this.#kindsSeen.add(id);
    this.#namespaces.add(id === 'Namespace' ? raw.metadata.name : namespaceOf(raw));
    this.#heartbeats.add(raw);
    const kept = this.#builder.add(raw);
    if (kept) this.#kept.push(kept);
    if (++this.#objects % 1000 === 0) this.onProgress?.(count(this.#objects, 'object'));
    return this.#builder.kinds.get(id);
  }

  /** For plain output, where a kind counts as listed in each namespace in which it appears, once that is confirmed. */
  listing(): ObjectSink & { confirm(): void } {
    const listed = new Map<Kind, Set<string>>();
    const appeared = new Map<Kind, Set<string>>();
    return {
      object: (raw) => {
        const kind = this.add(raw);
        if (kind) getOrAdd(appeared, kind, () => new Set()).add(namespaceOf(raw));
      },
      endOfDocument: ({ isList, hasMore }) => {
        if (appeared.size > 0) this.#alone = !isList && this.#objects === 1 ? [...appeared.keys()][0] : undefined;
        for (const [kind, namespaces] of appeared) {
          if (hasMore) this.state(kind, { state: 'partial', reason: `the dump holds only a page of ${kind.resource}` });
          else for (const namespace of namespaces) getOrAdd(listed, kind, () => new Set()).add(namespace);
        }
        appeared.clear();
      },
      confirm: () => listed.forEach((namespaces, kind) => namespaces.forEach((one) => this.listedIn(kind, one))),
    };
  }

  listedIn(kind: Kind, namespace: string): void {
    if (kind.clusterScoped) this.listedWhole(kind);
    else if (namespace) getOrAdd(this.#listed, kind.id, () => new Set()).add(namespace);
    else this.state(kind, { state: 'partial', reason: `the dump's ${kind.resource} name no namespace` });
  }

  listedWhole(kind: Kind): void {
    getOrAdd(this.#listed, kind.id, () => new Set()).add('');
  }

  /** What a dump itself says about a kind, outside the namespaces that were listed. */
  state(kind: Kind, coverage: Coverage): void {
    this.#stated.set(kind.id, coverage);
  }

  /** The newest time wins. */
  dated(clock: Clock): void {
    if (clock.time > (this.#clock?.time ?? 0)) this.#clock = clock;
  }

  finish(name: string, { now, assumeComplete }: { now?: number; assumeComplete?: boolean }): Snapshot {
    this.#requireSomething(name);
    const admitsGap = [...this.#stated.values()].some(({ state }) => state !== 'absent');
    if (this.#alone && this.#objects === 1 && !assumeComplete) {
      this.#listed.clear();
      this.state(this.#alone, { state: 'partial', reason: `the dump is a single ${this.#alone.kind}` });
    }
    this.losses.addMisspelt(this.#kindsSeen, this.#builder.kinds);
    const held = this.kinds.filter(({ id }) => this.#kindsSeen.has(id));
    const [loss, ...moreLosses] = this.losses.reasons(held, this.#kept, this.plan.namespace);
    const canBeWhole = !this.selective && !loss;
    const readings = this.kinds.flatMap((kind) => {
      const own = this.#readingsOf(kind, assumeComplete && canBeWhole);
      return loss ? this.#afterLoss(kind, own, loss) : own;
    });
    this.#builder.recordAll(readings);
    const mayBeWhole = !assumeComplete && canBeWhole && !admitsGap && !this.losses.doubt;
    const { time, source, isRecorded }: Clock =
      now === undefined
        ? (this.#clock ?? { time: Date.now(), source: 'present' })
        : { time: now, source: 'flag', isRecorded: true };
    this.notes.push(
      ...present([
        moreLosses.length > 0 && `Also, ${listOf(moreLosses, 3)}.`,
        !isRecorded && this.#heartbeats.doubtAbout(time),
        noteOnGaps(this.plan, readings, { held: this.#kindsSeen, mayBeWhole }),
      ]),
    );
    return this.#builder.finish({ source: 'dump', name, time, clock: source, notes: this.notes, ...this.versions });
  }

  /** A whole list still shows what its namespace lacks, but nothing is complete in all that the run looks at. */
  #afterLoss({ id }: Kind, readings: Reading[], reason: string): Reading[] {
    if (readings.some(({ state }) => state === 'absent')) return readings;
    const lists = readings.filter(({ namespace }) => namespace && namespace !== this.plan.namespace);
    return [...lists, { kind: id, state: this.#kindsSeen.has(id) ? 'partial' : 'unreadable', reason }];
  }

  #requireSomething(name: string): void {
    if (!this.selective && !this.kinds.some(({ id }) => this.#kindsSeen.has(id))) {
      const others = [...this.#kindsSeen].map((id) => shorten(id, 60));
      const found = others.length > 0 ? `, only ${listOf(others, 3)}` : '';
      throw new DoctorError(`${name} holds no object of a kind that the checks read${found}.`, SAVE_OBJECTS);
    }
    if (!this.selective) requireNamespace(name, this.plan.namespace, this.#namespaces);
  }

  #readingsOf({ id, resource }: Kind, assumeComplete: boolean | undefined): Reading[] {
    const listed = [...(this.#listed.get(id) ?? [])];
    const doubt = assumeComplete && !this.#kindsSeen.has(id) && this.losses.doubt;
    const stated = this.#stated.get(id) ?? (doubt ? { state: 'unreadable' as const, reason: doubt } : undefined);
    if (listed.includes('') || (assumeComplete && !stated)) return [{ kind: id, state: 'complete' }];
    const unlisted: Coverage =
      listed.length > 0
        ? { state: 'partial', byNamespace: true }
        : { state: 'unreadable', reason: `the dump holds no ${resource}` };
    // Objects outweigh a claim that their kind is not installed.
    const elsewhere = stated && !(stated.state === 'absent' && this.#kindsSeen.has(id)) ? stated : unlisted;
    return [
      ...listed.map((namespace) => ({ kind: id, namespace, state: 'complete' as const })),
      { kind: id, ...elsewhere },
    ];
  }
}
