/** reads: prints and ends. waits: blocks for a bounded time. attends: needs a person, or never ends by itself. */
export type Effect = 'reads' | 'waits' | 'changes' | 'attends';

const WORD = /(?:'[^']*'|\\.|[^\s'\\])+/g;
const TAKES_VALUE = ['--kubeconfig', '--context', '--as', '-n', '--namespace'];
const READS = ['get', 'describe', 'logs', 'events', 'top', 'auth', 'explain', 'version', 'api-resources', 'doctor'];
const ATTENDS = ['edit', 'attach', 'port-forward', 'proxy', 'console', 'vnc', 'ssh'];

function effectOfStage(words: readonly string[]): Effect {
  const start = words.findIndex((word) => ['kubectl', 'virtctl', 'cozy'].includes(word));
  if (start < 0) return words[0] === 'awk' ? 'reads' : 'changes';
  const end = words.indexOf('--');
  const own = words.slice(start + 1, end < 0 ? undefined : end);
  const [verb = '', noun] = own.filter((word, at) => !word.startsWith('-') && !TAKES_VALUE.includes(own[at - 1] ?? ''));
  const has = (...flags: string[]) => own.some((word) => flags.includes(word.split('=')[0] ?? ''));
  if (ATTENDS.includes(verb) || has('-w', '--watch', '--follow', '-it', '-i', '--stdin')) return 'attends';
  if (verb === 'logs' && has('-f')) return 'attends';
  if (verb === 'rollout' && noun === 'status') return has('--timeout') ? 'waits' : 'attends';
  // The doctor waits for every incident, also for those that the script leaves to a person.
  if (verb === 'doctor' && has('--wait')) return 'attends';
  if (verb === 'wait') return 'waits';
  return READS.includes(verb) ? 'reads' : 'changes';
}

/** What running a remedy's command line does. What is not known to be harmless counts as a change. */
export function effectOf(commandLine: string): Effect {
  const stages: string[][] = [[]];
  for (const word of commandLine.match(WORD) ?? []) {
    if (word === '|') stages.push([]);
    else stages.at(-1)?.push(word);
  }
  const effects = stages.map(effectOfStage);
  return (['attends', 'changes', 'waits'] as const).find((effect) => effects.includes(effect)) ?? 'reads';
}
