import { exitStatus } from '../diagnosis/report.js';
import type { FailOn, Report } from '../diagnosis/report.js';
import { verdictOf } from '../output/wording.js';
import { DoctorError } from '../support/errors.js';
import { formatDuration, LONGEST_TIMER, MINUTE, SECOND } from '../support/time.js';
import { printable, shortenMiddle } from '../support/words.js';
import type { Looker } from './looks.js';

export interface WaitOptions {
  /** Zero looks once. */
  readonly duration: number;
  readonly interval: number;
  readonly failOn: FailOn;
  readonly tell: (progress: string) => void;
}

/** A fault that is too young for an alarm is still a reason to go on looking. */
const isOver = (report: Report, failOn: FailOn) =>
  exitStatus(report, failOn) === 0 && !report.findings.some(({ early }) => early);

function obstacleIn(report: Report): string {
  const [worst] = report.incidents.filter(({ severity, early }) => severity !== 'info' || early);
  const detail = worst?.title ?? report.notChecked[0]?.reason ?? report.incidents[0]?.title ?? '';
  return `${verdictOf(report)}: ${shortenMiddle(detail, 160)}`;
}

/** Repeats a line only once a minute, which shows a pipeline that the job is alive without flooding its log. */
function progressOf({ duration, tell }: WaitOptions) {
  const start = performance.now();
  const elapsed = () => performance.now() - start;
  let last = { text: '', at: 0 };
  const say = (text: string) => {
    if (text === last.text && elapsed() - last.at < MINUTE) return;
    last = { text, at: elapsed() };
    tell(printable(`[${formatDuration(last.at)} of ${formatDuration(duration)}] ${text}`));
  };
  return { elapsed, say };
}

/** Looks until all is checked and healthy, or the time is up. Throws if no look ever worked. */
export const waitUntilHealthy = (looker: Looker, options: WaitOptions): Promise<{ report: Report; status: number }> =>
  keepLooking(looker, options).finally(() => looker.close());

async function keepLooking(looker: Looker, options: WaitOptions) {
  const { duration, interval, failOn } = options;
  const { elapsed, say } = progressOf(options);
  const deadline = duration > 0 ? AbortSignal.timeout(Math.min(Math.ceil(duration), LONGEST_TIMER)) : undefined;
  const signal = deadline ?? new AbortController().signal;
  let latest: { report: Report; at: number; took: number } | undefined;
  let failure: DoctorError | undefined;
  do {
    const began = elapsed();
    const seen = await looker.look(signal);
    const took = elapsed() - began;
    if (seen?.report) {
      // `--fail-on never` is about the exit status; there is still something to wait for.
      if (isOver(seen.report, failOn === 'never' ? 'warning' : failOn)) {
        say('Done waiting.');
        return { report: seen.report, status: 0 };
      }
      latest = { report: seen.report, at: elapsed(), took };
      failure = undefined;
      say(obstacleIn(seen.report));
    } else if (seen) {
      failure = seen.failure;
      say(failure.message);
    } else if (!latest || took > 2 * latest.took + SECOND) {
      failure ??= new DoctorError('The cluster did not answer in time.', 'Check the connection, or wait longer.');
    }
    // Shorter pauses towards the end, so that a late recovery is still seen.
    if (deadline) await looker.rest(Math.min(interval, Math.max(SECOND, (duration - elapsed()) / 2)), deadline);
  } while (deadline && !deadline.aborted);

  if (!latest)
    throw new DoctorError(`Gave up after ${formatDuration(duration)}. ${failure?.message}`, failure?.nextStep);
  say('Out of time.');
  const { report } = latest;
  if (!failure) return { report, status: exitStatus(report, failOn) };
  const note = printable(
    `This report is ${formatDuration(elapsed() - latest.at)} old, as later looks failed: ${failure.message}`,
  );
  return { report: { ...report, notes: [note, ...report.notes] }, status: exitStatus(report, failOn) || 3 };
}
