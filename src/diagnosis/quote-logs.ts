import { complaints, decidingLines, shapeOf } from '../facts/logs/deciding-lines.js';
import type { Excerpt } from '../facts/logs/deciding-lines.js';
import { entriesOf } from '../facts/logs/entries.js';
import { Mentions } from '../facts/logs/mentions.js';
import { containerStatusOf, targetsOf } from '../facts/logs/targets.js';
import type { Run } from '../facts/run.js';
import type { Step } from '../remedies/step.js';
import { Pod } from '../resources/kinds/workloads.js';
import type { ControllerLogRequest, LogRequest } from '../snapshot/evidence-requests.js';
import type { Log } from '../snapshot/evidence.js';
import { present, uniqueBy } from '../support/collections.js';
import { HOUR, MINUTE, parseTime } from '../support/time.js';
import type { Verdict } from '../verdicts/verdict.js';
import type { Draft } from './draft.js';

const MOST_LINES = 6;
// What a shell reports for SIGKILL and SIGTERM: someone else ended the program.
const KILLED = new Set([137, 143]);

interface Quote extends Excerpt {
  readonly log: Log;
  /** Said before the fault began, so it may be about an earlier one. */
  readonly isEarlier?: boolean;
}

/** Whether a line of evidence is quoted from a log. */
export const isQuotedLog = (fact: string): boolean => /^Log( of \S+( \([^)]*\))?)?: /.test(fact);

function ofContainer(log: Log, { snapshot }: Run): Quote {
  const { state, lastState } = containerStatusOf(snapshot.get(Pod, log.namespace, log.pod), log.container) ?? {};
  // While a container waits to restart, its current log is that of the run that ended.
  const exitCode = (log.previous || state?.waiting ? lastState : state)?.terminated?.exitCode;
  return { log, ...decidingLines(entriesOf(log.text), { gaveUp: Boolean(exitCode && !KILLED.has(exitCode)) }) };
}

const mentionsIn = (log: Log) => new Mentions(entriesOf(log.text));

function ofController(log: Log, { about }: ControllerLogRequest, { since }: Verdict, run: Run): Quote {
  const began = parseTime(since) ?? 0;
  const entries = run.once(mentionsIn, log).of(about, run.snapshot.find(about)?.metadata.uid);
  const complaintsFrom = (oldest: number) => complaints(entries.filter(({ time = Infinity }) => time >= oldest));
  const current = complaintsFrom(began - MINUTE);
  if (current.showsTrouble) return { log, ...current };
  // What it said long before the fault began was about another.
  const earlier = complaintsFrom(began - HOUR);
  return { log, ...earlier, isEarlier: earlier.showsTrouble };
}

function quotesFor(request: LogRequest, verdict: Verdict, run: Run): Quote[] {
  return present(targetsOf(run.snapshot, request).map((target) => run.snapshot.evidence.log(target)))
    .map((log) => (request.of === 'container' ? run.once(ofContainer, log) : ofController(log, request, verdict, run)))
    .filter(({ lines }) => lines.length > 0);
}

function factsOf(quotes: readonly Quote[]): string[] {
  const all = quotes.flatMap((quote) => quote.lines.map((line) => ({ quote, line })));
  // Two runs, and two replicas, mostly say the same.
  const distinct = uniqueBy(all, ({ line }) => shapeOf(line.replace(/ \(\d+ times\)$/, '')));
  return distinct.slice(0, MOST_LINES).map(({ quote, line }, index) => {
    if (distinct[index - 1]?.quote === quote) return `Log: ${line}`;
    const { pod, container, previous } = quote.log;
    const remarks = present([
      previous && 'previous run',
      quote.isEarlier && 'before this began',
      !quote.showsTrouble && 'no error, last line',
    ]);
    return `Log of ${present([pod, container]).join('/')}${remarks.length > 0 ? ` (${remarks.join('; ')})` : ''}: ${line}`;
  });
}

const readsLog = ({ operation }: Step) => operation.type === 'read' && operation.showsLog;
const replacesPods = ({ operation }: Step) => operation.type === 'delete' || operation.type === 'restart';

/** Reading a log that is quoted comes last, or not at all where the cure takes the pod and its log away. */
function afterQuoting(steps: readonly Step[], quotes: readonly Quote[]): Step[] {
  const gone = new Set(steps.some(replacesPods) ? quotes.map(({ log }) => log.pod) : []);
  const reads = steps.filter((step) => readsLog(step) && !step.operation.targets.some(({ name }) => gone.has(name)));
  return [...steps.filter((step) => !readsLog(step)), ...reads];
}

function withQuotes(verdict: Verdict, run: Run): Verdict {
  const quotes = present(verdict.logs ?? []).flatMap((request) => quotesFor(request, verdict, run));
  if (quotes.length === 0) return verdict;
  const troubled = quotes.filter(({ showsTrouble }) => showsTrouble);
  const facts = present(verdict.evidence);
  if (troubled.length === 0) return { ...verdict, evidence: [...facts, ...factsOf(quotes.slice(0, 1))] };
  return {
    ...verdict,
    evidence: [...facts.slice(0, 1), ...factsOf(troubled), ...facts.slice(1)],
    remedy: afterQuoting(present(verdict.remedy), troubled),
  };
}

/** Puts the deciding lines of the logs that were read into a finding that asked for them. */
export const withLogsQuoted = (draft: Draft, run: Run): Draft =>
  run.snapshot.evidence.logs.length === 0 ? draft : { ...draft, verdict: withQuotes(draft.verdict, run) };
