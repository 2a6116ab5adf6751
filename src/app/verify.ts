import { couldHide, unheardGaps, whatRemains } from '../diagnosis/one-incident.js';
import type { Incident, Report } from '../diagnosis/report.js';
import { formatDuration, LONGEST_TIMER, SECOND } from '../support/time.js';
import { lookerFor } from './looks.js';
import type { Session } from './session.js';

const INTERVAL = 5 * SECOND;

/** Why an incident cannot be called gone, if so. A notice that it has eased to is no fault. */
function whyOpen({ id, severity, findings, roots }: Incident, report: Report): string | undefined {
  const isFault = (one: Incident) => one.severity !== 'info' || one.early || severity === 'info';
  const [remaining] = whatRemains(report.incidents, { id, findings: new Set(findings) }).filter(isFault);
  if (remaining) return remaining.title;
  const followed = { id, findings: new Set(roots) };
  const gap = [...report.notChecked, ...unheardGaps(followed, report.unheard)].find(({ check }) =>
    couldHide(followed, check),
  );
  return gap && `It could not be checked: ${gap.reason}.`;
}

/** Looks until the incidents are gone or the time is up. Gives, by id, why those that remain are open. */
export async function awaitRecovery(
  session: Pick<Session, 'read' | 'diagnose' | 'follow'>,
  incidents: readonly Incident[],
  duration: number,
  onProgress?: (status: string) => void,
): Promise<Map<string, string>> {
  const looker = lookerFor(session, INTERVAL);
  const start = performance.now();
  const deadline = AbortSignal.timeout(Math.min(Math.ceil(duration), LONGEST_TIMER));
  let open = new Map<string, string>();
  // The first look is not cut short, so that even a brief wait has an answer.
  for (let signal = new AbortController().signal; !signal.aborted; signal = deadline) {
    const { report, failure } = (await looker.look(signal)) ?? {};
    if (!report && !failure) break;
    const reasons = incidents.map((one) => [one.id, report ? whyOpen(one, report) : failure?.message] as const);
    open = new Map(reasons.flatMap(([id, why]) => (why ? [[id, why]] : [])));
    if (open.size === 0) break;
    onProgress?.(
      `${open.size} still open, ${formatDuration(performance.now() - start)} of ${formatDuration(duration)}`,
    );
    await looker.rest(INTERVAL, deadline);
  }
  looker.close();
  return open;
}
