import { Command } from '@oclif/core';
import type { Request } from '../../app/session.js';
import { exitStatus } from '../../diagnosis/report.js';
import { render } from '../../output/index.js';
import { DoctorError } from '../../support/errors.js';
import { diagnosingFlags } from './diagnosing-flags.js';
import type { DiagnosingFlags } from './diagnosing-flags.js';
import { optionsOf } from './options.js';
import { withProgress } from './progress.js';
import { print, terminalOptions } from './terminal.js';

/** A command that reads, diagnoses, prints a report and exits with its status. */
export abstract class DiagnosingCommand extends Command {
  static override flags = diagnosingFlags;

  protected async diagnose(flags: DiagnosingFlags, request?: Request): Promise<void> {
    // Loaded here and not at the top, to keep --help fast.
    const showCommand = (await import('../../app/show-command.js')).showCommandFor(optionsOf(flags));
    const options = { ...terminalOptions(flags.verbose), failOn: flags['fail-on'], showCommand };
    if (flags.watch) return (await import('./repeat.js')).runWatch(flags, request, options);
    if (flags.wait !== undefined) return (await import('./repeat.js')).runWait(flags, request, options);
    if (flags.interval !== undefined)
      throw new DoctorError('--interval has no effect alone.', 'Add --wait or --watch.');
    const { Session } = await import('../../app/session.js');
    const session = await Session.open(optionsOf(flags), request);
    const { report } = session.diagnose(await withProgress('Reading', (onProgress) => session.read({ onProgress })));
    await print(await render(report, flags.output, options));
    process.exitCode = exitStatus(report, flags['fail-on']);
  }
}
