// The library's entry, described in docs/library.md. What it exports is only ever added to.
import type { FailOn, Report } from '../diagnosis/report.js';
import type { WatchEvent } from '../output/watch.js';
import { lookerFor, USUAL_INTERVAL } from './looks.js';
import type { DoctorOptions } from './options.js';
import { Session } from './session.js';
import { waitUntilHealthy } from './wait.js';
import { watchChanges } from './watch.js';

export { fleetExitStatus } from '../diagnosis/fleet.js';
export type { FleetCluster, FleetReport, SharedIncident } from '../diagnosis/fleet.js';
export { exitStatus } from '../diagnosis/report.js';
export type { RebootAnswer } from '../diagnosis/report.js';
export type { FailOn, Finding, Incident, ObjectRef, Remediation, Report, Risk, Severity } from '../diagnosis/report.js';
export { renderFleet } from '../output/fleet/index.js';
export type { FleetFormat } from '../output/fleet/index.js';
export { render } from '../output/index.js';
export type { Format } from '../output/index.js';
export type { RenderOptions } from '../output/options.js';
export type { WatchEvent } from '../output/watch.js';
export { DoctorError } from '../support/errors.js';
export { diagnoseFleet } from './fleet.js';
export type { FleetOptions } from './fleet.js';
export type { DoctorOptions } from './options.js';
export { canReboot, checkUpgrade } from './questions.js';
export type { QuestionOptions } from './questions.js';

/** Reads a cluster or a dump once. Throws a DoctorError if it can read nothing. */
export async function diagnose(options: DoctorOptions & { signal?: AbortSignal } = {}): Promise<Report> {
  const session = await Session.open(options);
  return session.diagnose(await session.read({ signal: options.signal })).report;
}

export interface WaitOptions extends DoctorOptions {
  /** In milliseconds, as is `interval`. */
  readonly timeout: number;
  readonly interval?: number;
  readonly failOn?: FailOn;
  readonly onProgress?: (line: string) => void;
}

/** Looks until all is healthy or the time is up, and gives the last report with the exit status of `--wait`. */
export async function wait(options: WaitOptions): Promise<{ report: Report; status: number }> {
  const { timeout, interval = USUAL_INTERVAL, failOn = 'warning', onProgress = () => undefined } = options;
  const looker = lookerFor(await Session.open(options), interval);
  return waitUntilHealthy(looker, { duration: timeout, interval, failOn, tell: onProgress });
}

export interface WatchOptions extends DoctorOptions {
  readonly interval?: number;
  readonly signal: AbortSignal;
  readonly onEvent: (event: WatchEvent) => void | Promise<void>;
}

/** Tells the first report, and then what changes, until the signal. */
export async function watch(options: WatchOptions): Promise<void> {
  const { interval = USUAL_INTERVAL, signal, onEvent } = options;
  const emit = async (event: WatchEvent) => onEvent(event);
  await watchChanges(lookerFor(await Session.open(options), interval), { interval, signal, emit });
}
