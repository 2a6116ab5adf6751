import { causesFirst } from '../diagnosis/causes-first.js';
import { isInForce } from '../diagnosis/ignores.js';
import { idPrefix, incidentNamed } from '../diagnosis/one-incident.js';
import type { Incident, ObjectRef, Report } from '../diagnosis/report.js';
import { ClusterObjects } from '../fix/cluster-objects.js';
import { Journal } from '../fix/journal.js';
import { planJobs, refusalIn } from '../fix/plan.js';
import type { Edit, Job } from '../fix/plan.js';
import { runJob } from '../fix/run-job.js';
import type { Attendant, Result } from '../fix/run-job.js';
import { jobFor } from '../fix/treatment.js';
import { undoOf } from '../fix/undo.js';
import { LiveCluster } from '../sources/live/index.js';
import { unique } from '../support/collections.js';
import { DoctorError } from '../support/errors.js';
import type { Target } from '../support/shell.js';
import { formatTime, MINUTE } from '../support/time.js';
import type { DoctorOptions } from './options.js';
import { Session } from './session.js';
import { awaitRecovery } from './verify.js';

export interface FixOptions extends DoctorOptions {
  /** Beginnings of incident ids. Without any, every warning and critical incident. */
  readonly ids: readonly string[];
  readonly journal?: string;
  /** The journal whose changes are to be put back, instead of fixing. */
  readonly undo?: string;
  /** How long to wait for the recovery, in milliseconds; 0 does not verify. By default, what the remedy names. */
  readonly wait?: number;
}

export interface FixPlan {
  readonly cluster: string;
  readonly server: string;
  readonly jobs: readonly Job<Edit>[];
  /** The chosen incidents whose remedy holds no change. */
  readonly untreatable: readonly Incident[];
  /** What an undo cannot put back, a sentence each. */
  readonly remains: readonly string[];
  /** The diagnosis that the plan rests on. An undo has none. */
  readonly report?: Report;
}

export interface JobOutcome {
  readonly job: Job<Edit>;
  readonly results: readonly Result[];
  /** Set when it was verified: what still shows of the incident, or null once it is gone. */
  readonly stillOpen?: string | null;
}

const USUAL_RECOVERY = 5 * MINUTE;

function chosen({ incidents }: Report, ids: readonly string[]): Incident[] {
  if (ids.length === 0) return incidents.filter(({ severity }) => severity !== 'info');
  return unique(
    ids.map((id) => {
      const incident = incidentNamed(incidents, id);
      if (incident) return incident;
      throw new DoctorError(`No open incident has the id ${id}.`, 'Run cozy doctor for the open ones.');
    }),
  );
}

/** One run of `fix`: first a plan, which changes nothing, and then its application. */
export class Fix {
  readonly #objects: ClusterObjects;

  private constructor(
    private readonly session: Session,
    private readonly cluster: LiveCluster,
    readonly journal: Journal,
    private readonly options: FixOptions,
  ) {
    this.#objects = new ClusterObjects(cluster.client());
  }

  static async open(given: FixOptions): Promise<Fix> {
    const options = { ...given, ids: given.ids.map(idPrefix) };
    const session = await Session.open(options);
    const { source } = session;
    if (!(source instanceof LiveCluster))
      throw new DoctorError(
        'fix works on a live cluster only.',
        'For the commands of a dump, use cozy doctor -o script.',
      );
    const path = options.undo ?? options.journal ?? `cozy-fix-${formatTime(Date.now()).replace(/[-:]/g, '')}.jsonl`;
    const journal = await Journal.open(path, placeOf(source), options.undo !== undefined);
    return new Fix(session, source, journal, options);
  }

  /** The flags with which a printed command reaches this cluster. */
  get target(): Target | undefined {
    return this.cluster.access.target;
  }

  async plan(onProgress?: (status: string) => void): Promise<FixPlan> {
    const { jobs, ...rest } = this.options.undo ? await this.#undoing() : await this.#treating(onProgress);
    onProgress?.('trying the changes without storing them');
    return { ...placeOf(this.cluster), ...rest, jobs: await planJobs(this.#objects, jobs) };
  }

  /** All changes come first, so that waiting for one incident holds up no other's fix. */
  async apply({ jobs, report }: FixPlan, attendant: Attendant, onJob: (job: Job<Edit>) => void): Promise<JobOutcome[]> {
    const { wait } = this.options;
    const runner = { objects: this.#objects, journal: this.journal, attendant, patience: wait };
    const outcomes: JobOutcome[] = [];
    try {
      for (const job of jobs) {
        onJob(job);
        outcomes.push({ job, results: await runJob(runner, job) });
      }
    } finally {
      await this.journal.close();
    }
    const treated = outcomes.filter(({ results }) => wasTreated(results)).map(({ job }) => job);
    if (!report || wait === 0 || treated.length === 0) return outcomes;
    const named = treated.flatMap(({ tasks }) => tasks.flatMap((task) => task.wait?.timeout ?? []));
    const incidents = report.incidents.filter(({ id }) => treated.some(({ incident }) => incident === id));
    const open = await attendant.progress('Verifying', (onProgress) =>
      awaitRecovery(this.session, incidents, wait ?? Math.max(USUAL_RECOVERY, ...named), onProgress),
    );
    return outcomes.map((outcome) =>
      treated.includes(outcome.job) ? { ...outcome, stillOpen: open.get(outcome.job.incident ?? '') ?? null } : outcome,
    );
  }

  async #treating(onProgress?: (status: string) => void) {
    const snapshot = await this.session.read({ onProgress });
    const diagnosis = this.session.diagnose(snapshot);
    const { report } = diagnosis;
    const rules = (this.session.options.settings?.ignore ?? []).filter((rule) => isInForce(rule, report));
    const isIgnored = (check: string, resource: ObjectRef) =>
      rules.some((rule) => !rule.incident && rule.matches({ check, resource }));
    const patient = { snapshot, diagnosis, isIgnored, stamp: formatTime(Date.now()) };
    const incidents = causesFirst(chosen(report, this.options.ids));
    return {
      jobs: incidents.filter(({ fixCommand }) => fixCommand).map((incident) => jobFor(incident, patient)),
      untreatable: incidents.filter(({ fixCommand }) => !fixCommand),
      remains: [],
      report,
    };
  }

  async #undoing() {
    const { job, remains } = await undoOf(this.#objects, this.journal.entries).catch((error: unknown) => {
      throw new DoctorError(`Cannot read the objects that the journal names: ${refusalIn(error)}.`);
    });
    return { jobs: job.tasks.length > 0 ? [job] : [], untreatable: [], remains };
  }
}

const placeOf = ({ access: { name, server } }: LiveCluster) => ({
  cluster: name,
  server: `${server.origin}${server.pathname}`.replace(/\/$/, ''),
});

const wasTreated = (results: readonly Result[]) =>
  results.some(({ task, state }) => state === 'done' && task.edits.length > 0) &&
  !results.some(({ state }) => state === 'failed');

/** Once an incident is gone, advice and conditional steps have lapsed. A lasting change has not. */
export const stepsLeft = ({ results, stillOpen }: JobOutcome): Result[] =>
  results.filter(
    ({ state, task }) =>
      state === 'failed' ||
      (state === 'left' && (stillOpen !== null || (!task.onlyIf && (task.edits.length > 0 || task.leftOut)))),
  );

export const isSettled = (outcome: JobOutcome): boolean => !outcome.stillOpen && stepsLeft(outcome).length === 0;
