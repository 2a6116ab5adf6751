import type { Check } from '../checks/check.js';
import { ALL_CHECKS } from '../checks/index.js';
import type { Threshold } from '../facts/run.js';
import { nameOf, refOf } from '../resources/object.js';
import type { KubeObject } from '../resources/object.js';
import type { Version } from '../resources/version.js';
import type { MetricsRequest } from '../snapshot/evidence-requests.js';
import { installedVersion } from '../snapshot/installation.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { getOrAdd, groupBy } from '../support/collections.js';
import { messageOf } from '../support/errors.js';
import { formatDuration, formatTime, parseDuration, parseTime } from '../support/time.js';
import type { CheckRun, Context, Verdict } from '../verdicts/verdict.js';
import type { Observation } from '../facts/run.js';
import { findingId } from './draft.js';
import type { Draft } from './draft.js';
import { gapsOf } from './gaps.js';
import { bySeverity } from './report.js';
import type { NotChecked, Observations } from './report.js';
import type { Settings } from './settings.js';

export interface RunOptions {
  readonly checks: readonly Check[];
  readonly namespace?: string;
  readonly upgradeTo?: Version;
  readonly settings?: Settings;
  readonly previous?: Observations;
}

const NO_METRICS = 'Metrics that some checks want were not read, so faults that only metrics show are not seen.';

/** Runs checks over a snapshot, and collects what they say and what they could not see. */
export class CheckRunner {
  readonly run: CheckRun;
  readonly notChecked: NotChecked[] = [];
  readonly notes: { check: string; text: string }[] = [];
  readonly observations: Record<string, Observation> = {};
  readonly #options: RunOptions;
  readonly #contexts = new Map<Check, Context>();
  readonly #limits = new Map<string, Record<string, number>>();
  readonly #facts = new Map<unknown, Map<unknown, unknown>>();
  readonly #verdicts = new Map<Check, Map<KubeObject, Verdict | undefined>>();

  constructor(snapshot: Snapshot, options: RunOptions) {
    this.#options = options;
    const now = snapshot.origin.time;
    const age = (timestamp: string | undefined) => Math.max(0, now - (parseTime(timestamp) ?? now));
    const checks = new Map([...ALL_CHECKS, ...options.checks].map((check) => [check.id, check]));
    this.run = {
      snapshot,
      now,
      version: installedVersion(snapshot),
      namespace: options.namespace,
      upgradeTo: options.upgradeTo,
      age,
      ago: (timestamp) => (parseTime(timestamp) === undefined ? 'an unknown time' : formatDuration(age(timestamp))),
      once: (compute, subject) =>
        getOrAdd(
          getOrAdd(this.#facts, compute, () => new Map()),
          subject,
          () => compute(subject, this.run),
        ) as ReturnType<typeof compute>,
      verdictOf: (id, subject) => {
        const check = checks.get(id);
        return check && this.#verdictOf(check, subject);
      },
      limitsOf: <L extends string>(check: { id: string; thresholds?: Check['thresholds'] }) =>
        this.#limitsOf(check) as Record<L, number>,
    };
  }

  runAll(): Draft[] {
    return this.#options.checks.flatMap((check) => this.#runCheck(check));
  }

  /** For each check, the metrics that it wants. */
  metricsWanted(): (readonly MetricsRequest[])[] {
    return this.#options.checks.map((check) => this.#metricsOf(check));
  }

  /** The checks for which metrics were asked and not given. What they found before may still be there. */
  unheard(): string[] {
    const { evidence } = this.run.snapshot;
    const hasFailed = (request: MetricsRequest) => (evidence.scrape(request)?.state ?? 'complete') !== 'complete';
    return this.#options.checks.filter((check) => this.#metricsOf(check).some(hasFailed)).map(({ id }) => id);
  }

  #metricsOf(check: Check): readonly MetricsRequest[] {
    return this.#guard(check, 'the cluster', () => check.metrics?.(this.#contextOf(check))) ?? [];
  }

  #runCheck(check: Check): Draft[] {
    const context = this.#contextOf(check);
    const subjects = this.#guard(check, 'the cluster', () => check.subjects(context)) ?? [];
    for (const reason of gapsOf(check, subjects, this.run)) context.notChecked(reason);
    if (this.#metricsOf(check).some((request) => !context.snapshot.evidence.scrape(request))) context.note(NO_METRICS);
    const verdicts = subjects.flatMap((subject) => {
      if (check.observe) this.#guard(check, subject, () => this.#observe(check, subject, context));
      const verdict = this.#verdictOf(check, subject);
      return verdict ? [{ verdict, resource: refOf(verdict.resource ?? subject) }] : [];
    });
    return [...groupBy(verdicts, ({ resource }) => findingId(check.id, resource))].flatMap(([id, [first, ...more]]) => {
      if (!first) return [];
      const verdict = merge(
        first.verdict,
        more.map((other) => other.verdict),
      );
      return {
        id,
        check,
        resource: first.resource,
        verdict,
        ...(this.#isEarly(verdict) && { early: true as const }),
        severity: verdict.severity,
        causes: [],
      };
    });
  }

  #verdictOf(check: Check, subject: KubeObject): Verdict | undefined {
    const verdicts = getOrAdd(this.#verdicts, check, () => new Map<KubeObject, Verdict | undefined>());
    if (!verdicts.has(subject)) {
      // Set first, so that objects which depend on each other end the recursion.
      verdicts.set(subject, undefined);
      verdicts.set(
        subject,
        this.#guard(check, subject, () => this.#graced(check.examine(subject, this.#contextOf(check)))),
      );
    }
    return verdicts.get(subject);
  }

  #graced(verdict: Verdict | undefined): Verdict | undefined {
    return verdict && this.#isEarly(verdict) ? { ...verdict, severity: 'info' } : verdict;
  }

  #isEarly({ since, grace = 0 }: Verdict): boolean {
    return this.run.age(since) < grace;
  }

  #observe(check: Check, subject: KubeObject, context: Context): void {
    const value = check.observe?.(subject, context);
    if (value === undefined) return;
    const at = formatTime(this.run.now);
    const before = context.previous(subject);
    this.observations[findingId(check.id, subject)] = { value, since: before?.value === value ? before.since : at, at };
  }

  #guard<T>(check: Check, subject: KubeObject | string, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      const what = typeof subject === 'string' ? subject : nameOf(subject);
      this.notChecked.push({ check: check.id, reason: `the check failed on ${what}: ${messageOf(error)}` });
      return undefined;
    }
  }

  #contextOf(check: Check): Context {
    return getOrAdd(this.#contexts, check, () => ({
      ...this.run,
      limits: this.#limitsOf(check),
      previous: (subject) => this.#options.previous?.[findingId(check.id, subject)],
      note: (text) => void this.notes.push({ check: check.id, text }),
      notChecked: (reason) => void this.notChecked.push({ check: check.id, reason }),
    }));
  }

  #limitsOf({ id, thresholds = {} }: { id: string; thresholds?: Readonly<Record<string, Threshold>> }) {
    return getOrAdd(this.#limits, id, () => {
      const limits = Object.entries(thresholds).map(([name, threshold]) => {
        const value = this.#options.settings?.thresholds?.[id]?.[name] ?? threshold.default;
        return [name, typeof value === 'number' ? value : (parseDuration(value) ?? NaN)] as const;
      });
      return Object.fromEntries(limits);
    });
  }
}

/** The worst verdict on a resource, with the evidence and links of all. */
function merge(first: Verdict, more: readonly Verdict[]): Verdict {
  if (more.length === 0) return first;
  const all = [first, ...more].sort(bySeverity);
  return {
    ...(all[0] ?? first),
    evidence: all.flatMap((verdict) => verdict.evidence),
    covers: all.flatMap((verdict) => verdict.covers ?? []),
    logs: all.flatMap((verdict) => verdict.logs ?? []),
    hurts: all.flatMap((verdict) => verdict.hurts ?? []),
    causes: all.flatMap((verdict) => verdict.causes ?? []),
    symptoms: all.flatMap((verdict) => verdict.symptoms ?? []),
  };
}
