import { constants } from 'node:os';
import { Command, Flags } from '@oclif/core';
import { exitStatus } from '../../diagnosis/report.js';
import { render } from '../../output/index.js';
import { DoctorError, messageOf } from '../../support/errors.js';
import { listOf, printable } from '../../support/words.js';
import { connectionFlags } from '../shared/connection.js';
import { destinationFlags } from '../shared/destination-flags.js';
import { checkFlags, failOnFlag, outputFlags, sourceFlags } from '../shared/flags.js';
import type { Parsed } from '../shared/flags.js';
import { optionsOf } from '../shared/options.js';
import { withProgress } from '../shared/progress.js';
import { print, terminalOptions, warn } from '../shared/terminal.js';

const STOP_SIGNALS = ['SIGTERM', 'SIGINT'] as const;
type StopSignal = (typeof STOP_SIGNALS)[number];
type ReportFlags = Parsed<typeof Report.flags>;

const statusFor = (signal: StopSignal) => 128 + constants.signals[signal];

export class Report extends Command {
  static override summary = 'Diagnose, compare with the previous run, and deliver what changed.';
  static override description =
    'Made for a CronJob. Exit status: 0 delivered, whatever was found; 2 could not read the cluster, or a destination failed. What could not be delivered goes out on the next run.';
  static override examples = [
    'cozy doctor report --configmap cozy-doctor/report --cluster-name prod',
    'cozy doctor report --dir reports --alertmanager http://localhost:9093',
  ];
  static override flags = {
    ...destinationFlags,
    ...sourceFlags,
    ...connectionFlags,
    ...checkFlags,
    ...outputFlags,
    logs: Flags.boolean({ summary: 'Quote the log lines that explain a fault. Logs cannot be fully redacted.' }),
    metrics: Flags.boolean({ summary: "Read the storage and OVN exporters' metrics through the API server." }),
    'fail-on': { ...failOnFlag, default: 'never' as const },
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(Report).catch((error: Error) => {
      // A usage error quotes the word it did not expect, which may be a secret URL.
      error.message = error.message.replace(/\w+:\/\/\S+/g, '(a URL)');
      throw error;
    });
    const stopping = new AbortController();
    // With `once`, the spinner's own handler would find itself alone and end the process before it has tidied up.
    for (const signal of STOP_SIGNALS)
      process.on(signal, () => (stopping.signal.aborted ? process.exit(statusFor(signal)) : stopping.abort(signal)));
    try {
      await deliver(flags, stopping.signal);
    } catch (error) {
      if (!stopping.signal.aborted) throw error;
      const signal = stopping.signal.reason as StopSignal;
      warn(`Stopped by ${signal}. The next run delivers what this one did not.`);
      process.exitCode = statusFor(signal);
    }
  }
}

/** A failure to read is returned and not thrown, because the destinations must still hear from this run. */
async function examine(flags: ReportFlags, signal: AbortSignal) {
  const { Session } = await import('../../app/session.js');
  const context = flags['command-context'];
  try {
    const session = await Session.open({
      ...optionsOf(flags),
      logs: Boolean(flags.logs),
      metrics: Boolean(flags.metrics),
    });
    const read = await withProgress('Reading', (onProgress) => session.read({ signal, onProgress }));
    const snapshot = context ? read.aimedAt({ context }) : read;
    const { namespace = snapshot.origin.namespace, settings } = session.options;
    const setting = { target: snapshot.origin.target, namespace, config: settings?.path };
    return { diagnose: session.diagnose.bind(session, snapshot), setting };
  } catch (error) {
    const { targetAsGiven } = await import('../../sources/live/access.js');
    const target = context ? { context } : targetAsGiven(optionsOf(flags));
    return { error, failure: messageOf(error), setting: { target } };
  }
}

async function deliver(flags: ReportFlags, stop: AbortSignal): Promise<void> {
  const { openDestinations } = await import('../shared/destinations.js');
  const { ScheduledRun } = await import('../../delivery/scheduled-run.js');
  const destinations = await openDestinations(flags, stop);
  const { error, ...sight } = await examine(flags, stop);
  stop.throwIfAborted();
  const { report, failed } = await new ScheduledRun({
    ...destinations,
    ...sight,
    stop,
    now: flags.now,
    clusterName: flags['cluster-name'],
    namesCluster: !flags.from || flags['cluster-name'] !== undefined,
    withInfo: flags['notify-info'],
    resolveAfter: flags['resolve-after'],
    log: (line) => warn(printable(line)),
  }).run();
  if (!report) throw error;
  await print(await render(report, flags.output, terminalOptions(flags.verbose)));
  if (failed.length > 0) {
    throw new DoctorError(`Could not deliver to ${listOf(failed)}.`, 'The next run tries again.');
  }
  if (exitStatus(report, flags['fail-on'] ?? 'never') === 1) process.exitCode = 1;
}
