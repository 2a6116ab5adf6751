export interface WaitEntry {
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
  /** The kstatus at the deadline. */
  readonly status: string;
}

/** A Helm action that was applied, and then failed while it waited. */
export interface WaitError {
  /**
   * `early`: an object read Failed, which ends the wait at once. `legacy`: Helm's own wait, which names nothing.
   * `unnamed`: a timeout whose list is lost, as when it falls on a poll and the client's error takes its place.
   */
  readonly ended: 'timeout' | 'early' | 'legacy' | 'unnamed';
  /** Hooks are awaited whatever the wait settings say. */
  readonly hook: boolean;
  readonly entries: readonly WaitEntry[];
}

const OBJECT = String.raw`\b([A-Z][A-Za-z0-9]{0,62})/(?:([a-z0-9-]{1,63})/)?([\w.:-]{1,253})`;
// An entry's own error may hold commas and brackets, so the list is scanned and not split.
const ENTRY = new RegExp(String.raw`${OBJECT} status: '(\w+)'|can't determine status for ${OBJECT}`, 'g');
const LAST_POLL = /client rate limiter Wait returned an error: .*context deadline/;
const HOOK = /(?:pre|post)-(?:upgrade|rollback) hooks failed: |failed (?:pre|post)-install: /;

function entriesIn(message: string): WaitEntry[] {
  return [...message.matchAll(ENTRY)]
    .map((match) => {
      const [kind = '', namespace, name = '', status = 'Unknown'] = match[1] ? match.slice(1, 5) : match.slice(5);
      return { kind, namespace, name, status };
    })
    .sort((a, b) => (`${a.kind}/${a.namespace}/${a.name}` < `${b.kind}/${b.namespace}/${b.name}` ? -1 : 1));
}

export function parseWaitError(message = ''): WaitError | undefined {
  const hook = HOOK.test(message);
  if (message.includes('failed early due to stalled resources'))
    return { ended: 'early', hook, entries: entriesIn(message) };
  if (message.includes('timeout waiting for: [')) return { ended: 'timeout', hook, entries: entriesIn(message) };
  const [, job] = /\bjob ([a-z0-9.-]+) failed: /.exec(message) ?? [];
  if (job) return { ended: 'legacy', hook: true, entries: [{ kind: 'Job', name: job, status: 'Failed' }] };
  if (LAST_POLL.test(message)) return { ended: 'unnamed', hook, entries: [] };
  // After a request, a deadline means that the API server or a webhook did not answer.
  const isRequest = /\b(?:Get|Post|Put|Patch|Delete) \\?"https?:|failed calling webhook/.test(message);
  const timedOut = /context deadline exceeded|timed out waiting for the condition/.test(message);
  return timedOut && !isRequest ? { ended: 'legacy', hook, entries: [] } : undefined;
}
