import type { Check } from '../checks/check.js';
import { CHECKS } from '../checks/index.js';
import { diagnose, planFor } from '../diagnosis/diagnose.js';
import type { DiagnoseOptions, View } from '../diagnosis/diagnose.js';
import type { Diagnosis } from '../diagnosis/diagnosis.js';
import { idPrefix } from '../diagnosis/one-incident.js';
import type { Observations } from '../diagnosis/report.js';
import { selectChecks } from '../diagnosis/select-checks.js';
import { configured } from '../diagnosis/settings.js';
import type { Version } from '../resources/version.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import type { Following, ReadOptions, Source } from '../sources/source.js';
import { DoctorError } from '../support/errors.js';
import { openSource } from './open-source.js';
import type { DoctorOptions } from './options.js';
import { LogMemory, MetricsMemory } from './second-pass.js';
import { readSettings } from './settings.js';

/** What a command asks of a diagnosis. */
export interface Request {
  /** The checks on offer, before `--check` and `--skip`. */
  readonly checks?: readonly Check[];
  readonly view?: View;
  readonly upgradeTo?: Version;
  /** Every look reads everything anew. A stream can be dead for minutes unnoticed, and kept metrics are an interval old. */
  readonly mustBeFresh?: boolean;
}

interface SessionReadOptions extends Omit<ReadOptions, 'now'> {
  /** What `diagnose` will be given. */
  readonly previous?: Observations;
}

function namespaceOf({ namespace, allNamespaces }: DoctorOptions): string | undefined {
  if (allNamespaces || namespace === undefined) return undefined;
  if (/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(namespace)) return namespace;
  throw new DoctorError(`"${namespace}" is not a namespace name.`, 'Leave out -n to look at all namespaces.');
}

/** A source, and the options to diagnose it with. */
export class Session {
  readonly #followed = new Set<string>();
  readonly #logs = new LogMemory();
  readonly #metrics = new MetricsMemory();
  #last?: { snapshot: Snapshot; previous?: Observations; diagnosis: Diagnosis };

  private constructor(
    readonly source: Source,
    readonly options: DiagnoseOptions & Pick<Request, 'mustBeFresh'>,
    private readonly given: DoctorOptions,
  ) {}

  static async open(given: DoctorOptions, request: Request = {}): Promise<Session> {
    const settings = await readSettings(given.config);
    const options = {
      ...request,
      checks: selectChecks(configured(request.checks ?? CHECKS, settings), given.check, given.skip),
      namespace: namespaceOf(given),
      settings,
      clusterName: given.clusterName,
      incident: given.incident === undefined ? undefined : { id: idPrefix(given.incident) },
    };
    return new Session(await openSource(given), options, given);
  }

  /** The objects, the metrics that the checks want, and the logs that would explain what the checks then find. */
  async read({ signal, onProgress, previous }: SessionReadOptions = {}): Promise<Snapshot> {
    const { now, from, logs = true, metrics = true } = this.given;
    const readFor = (checks: readonly Check[]) =>
      this.source.read(planFor({ ...this.options, checks }), { now, onProgress, signal });
    const { checks, view } = this.options;
    const objects = await readFor(!from && view?.choose ? view.choose(checks, await readFor([])) : checks);
    const reader = this.source.evidence({ signal });
    const chosen = { ...this.options, checks: view?.choose?.(checks, objects) ?? checks };
    const snapshot = metrics ? await this.#metrics.withMetrics(objects, chosen, reader) : objects;
    if (!logs) return snapshot;
    const { logOrders } = this.diagnose(snapshot, previous);
    if (logOrders.length > 0) onProgress?.('logs');
    return this.#logs.withLogs(snapshot, logOrders, reader);
  }

  /** For many reads in a row. Undefined where the source can only be read anew. */
  follow(interval: number): Following | undefined {
    const following = this.options.mustBeFresh ? undefined : this.source.follow?.(interval);
    if (following) this.#metrics.freshFor = interval;
    return following;
  }

  diagnose(snapshot: Snapshot, previous?: Observations): Diagnosis {
    // Where no log was added, `read` has done the work already.
    if (this.#last?.snapshot === snapshot && this.#last.previous === previous) return this.#last.diagnosis;
    const incident = this.options.incident && { ...this.options.incident, findings: this.#followed };
    const diagnosis = diagnose(snapshot, { ...this.options, incident, previous });
    if (incident) for (const { id } of diagnosis.report.findings) this.#followed.add(id);
    this.#last = { snapshot, previous, diagnosis };
    return diagnosis;
  }
}
