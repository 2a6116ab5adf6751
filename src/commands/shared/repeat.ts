import { render } from '../../output/index.js';
import type { RenderOptions } from '../../output/options.js';
import { WATCH_RENDERERS } from '../../output/watch.js';
import { DoctorError } from '../../support/errors.js';
import type { DiagnosingFlags } from './diagnosing-flags.js';
import { Session } from '../../app/session.js';
import type { Request } from '../../app/session.js';
import { optionsOf } from './options.js';
import { print, warn } from './terminal.js';
import { lookerFor, USUAL_INTERVAL } from '../../app/looks.js';
import type { Looker } from '../../app/looks.js';
import { waitUntilHealthy } from '../../app/wait.js';
import { watchChanges } from '../../app/watch.js';

async function openLooker(flags: DiagnosingFlags, request: Request | undefined): Promise<Looker> {
  if (flags.interval === 0) throw new DoctorError('--interval must be more than zero.', 'Write it like 5s.');
  if (flags.from?.includes('-'))
    throw new DoctorError('Standard input can be read only once.', 'Use --wait and --watch on a cluster or a file.');
  return lookerFor(await Session.open(optionsOf(flags), request), flags.interval);
}

export async function runWait(flags: DiagnosingFlags, request: Request | undefined, options: RenderOptions) {
  // Progress that nobody reads any more is no reason to stop waiting.
  process.stderr.on('error', () => undefined);
  const { report, status } = await waitUntilHealthy(await openLooker(flags, request), {
    duration: flags.wait ?? 0,
    interval: flags.interval ?? USUAL_INTERVAL,
    failOn: flags['fail-on'],
    tell: warn,
  });
  await print(await render(report, flags.output, options));
  process.exitCode = status;
}

/** Ends by a signal, like any other program, or when its reader has gone. */
export async function runWatch(flags: DiagnosingFlags, request: Request | undefined, options: RenderOptions) {
  const renderEvent = WATCH_RENDERERS[flags.output];
  if (!renderEvent)
    throw new DoctorError(`--watch cannot print ${flags.output}, which is one document.`, 'Use text, json or yaml.');
  const look = await openLooker(flags, request);
  const reader = new AbortController();
  process.stdout.on('error', () => reader.abort());
  await watchChanges(look, {
    interval: flags.interval ?? USUAL_INTERVAL,
    signal: reader.signal,
    emit: (event) => print(renderEvent(event, options)),
  });
}
