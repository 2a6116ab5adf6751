import { CHECKS } from '../checks/index.js';
import { sharedIncidents } from '../diagnosis/fleet.js';
import type { FleetCluster, FleetReport } from '../diagnosis/fleet.js';
import type { Report } from '../diagnosis/report.js';
import { selectChecks } from '../diagnosis/select-checks.js';
import { configured } from '../diagnosis/settings.js';
import { viewFlags } from '../remedies/command.js';
import { resolveAccess } from '../sources/live/access.js';
import { mergeKubeconfigs } from '../sources/live/kubeconfig-files.js';
import { Slots } from '../sources/live/slots.js';
import { unique } from '../support/collections.js';
import { DoctorError, messageOf } from '../support/errors.js';
import { args, commandLine, cozy, joined } from '../support/shell.js';
import { formatDuration, LONGEST_TIMER, MINUTE, SECOND } from '../support/time.js';
import { listOf, printable } from '../support/words.js';
import type { DoctorOptions } from './options.js';
import { Session } from './session.js';
import { readSettings } from './settings.js';

export interface FleetOptions extends Omit<
  DoctorOptions,
  'context' | 'cluster' | 'user' | 'from' | 'assumeComplete' | 'clusterName' | 'incident'
> {
  /** Without it, every context of the kubeconfig. */
  readonly contexts?: readonly string[];
  /** The milliseconds that each cluster gets; 0 sets no limit. */
  readonly timeout?: number;
  /** Told the contexts that are still to be read, at the start and whenever one is done. */
  readonly onProgress?: (pending: readonly string[]) => void;
  readonly signal?: AbortSignal;
}

const USUAL_TIMEOUT = 2 * MINUTE;
/** Enough to renew a token. A plugin that takes longer is waiting for a person. */
const LOGIN_LIMIT = 15 * SECOND;
/** Each cluster that is being read holds its objects in memory. */
const MOST_AT_ONCE = 16;

function allContexts(kubeconfig: string | undefined): string[] {
  const { files, context } = mergeKubeconfigs(kubeconfig, process.env);
  if (context.size > 0) return [...context.keys()];
  throw new DoctorError(
    files.length > 0 ? `The kubeconfig ${listOf(files)} defines no context.` : 'No kubeconfig was found.',
    'Pass one with --kubeconfig FILE, or several in KUBECONFIG.',
  );
}

async function reportOn(context: string, options: FleetOptions): Promise<Report> {
  const { timeout = USUAL_TIMEOUT, signal: given } = options;
  const deadline = AbortSignal.timeout(Math.min(Math.ceil(timeout) || Infinity, LONGEST_TIMER));
  const signal = given ? AbortSignal.any([given, deadline]) : deadline;
  const connection = { ...options, context, loginLimit: Math.min(LOGIN_LIMIT, timeout || Infinity) };
  const session = await Session.open(connection);
  try {
    return session.diagnose(await session.read({ signal })).report;
  } catch (error) {
    if (!deadline.aborted) throw error;
    throw new DoctorError(
      `Context ${context} was not read within ${formatDuration(timeout)}.`,
      'Check the VPN and that the API server runs, or allow more time with --timeout.',
    );
  }
}

/** It names the same files as the cluster's steps. A context that the kubeconfig lacks has none. */
function commandFor(context: string, options: FleetOptions): string | undefined {
  try {
    return commandLine(cozy(joined(args`doctor`, viewFlags(options))), resolveAccess({ ...options, context }).target);
  } catch (error) {
    if (error instanceof DoctorError) return undefined;
    throw error;
  }
}

async function entryFor(context: string, options: FleetOptions): Promise<FleetCluster> {
  const { signal } = options;
  signal?.throwIfAborted();
  const command = commandFor(context, options);
  const entry = { context: printable(context), ...(command && { command }) };
  try {
    return { ...entry, report: await reportOn(context, options) };
  } catch (error) {
    signal?.throwIfAborted();
    // Even a bug that one cluster's objects set off must not cost the other rows.
    if (!(error instanceof DoctorError))
      return { ...entry, error: printable(`Unexpected failure: ${messageOf(error)}`) };
    return {
      ...entry,
      error: printable(error.message),
      ...(error.nextStep && { nextStep: printable(error.nextStep) }),
    };
  }
}

/** Diagnoses many contexts at once. It throws only for a mistake in the options; a cluster's failure is its entry. */
export async function diagnoseFleet(options: FleetOptions = {}): Promise<FleetReport> {
  // A wrong file or check id is said once, and not blamed on every cluster.
  selectChecks(configured(CHECKS, await readSettings(options.config)), options.check, options.skip);
  const contexts = unique(options.contexts ?? allContexts(options.kubeconfig));
  // An empty name would mean the current context.
  if (contexts.length === 0 || contexts.includes(''))
    throw new DoctorError('A context has no name.', 'Name each with --context, or give --all-contexts.');
  const pending = new Set(contexts);
  const slots = new Slots(MOST_AT_ONCE);
  options.onProgress?.(contexts);
  const clusters = await Promise.all(
    contexts.map(async (context) => {
      const entry = await slots.run(() => entryFor(context, options));
      pending.delete(context);
      options.onProgress?.([...pending]);
      return entry;
    }),
  );
  return { schemaVersion: 1, clusters, shared: sharedIncidents(clusters) };
}
