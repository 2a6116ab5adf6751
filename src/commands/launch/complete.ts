import { homedir } from 'node:os';
import { present, unique } from '../../support/collections.js';
import { printable } from '../../support/words.js';
import { flagNamed, flagsOf, splitCommandLine, subcommandsOf } from './command-line.js';
import type { Commands } from './command-line.js';
import { SHELLS } from './completion-scripts.js';

type Candidate = readonly [word: string, description?: string];

// The last line tells the shell whether to offer file names, in the form that kubectl expects of a plugin.
const FILES = ':0';
const NO_FILES = ':4';

const plain = (words: readonly string[]): Candidate[] => words.map((word) => [word]);

async function checkNames(withAreas: boolean): Promise<Candidate[]> {
  const { ALL_CHECKS } = await import('../../checks/index.js');
  return plain(unique(ALL_CHECKS.flatMap(({ id, area }) => (withAreas ? [id, area] : [id]))));
}

async function kubeconfigNames(
  section: 'context' | 'cluster' | 'user',
  before: readonly string[],
): Promise<Candidate[]> {
  const { mergeKubeconfigs } = await import('../../sources/live/kubeconfig-files.js');
  const given = before.includes('--kubeconfig') ? before[before.indexOf('--kubeconfig') + 1] : undefined;
  try {
    // The shell has not expanded the words yet.
    const file = given?.replace(/^~(?=\/)/, () => homedir());
    return plain([...mergeKubeconfigs(file, process.env)[section].keys()]);
  } catch {
    return [];
  }
}

/** `--flag=value` as two words. */
const apart = (word: string): string[] => /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? [word];

/** Undefined where a file name is expected. */
async function candidates(before: readonly string[], typed: string, commands: Commands) {
  const { id } = splitCommandLine(before, commands);
  const flags = flagsOf(commands[id ?? '']);
  const [name, flag] = flagNamed(before.at(-1) ?? '', flags) ?? [];
  if (flag?.type === 'option') {
    if (flag.options) return plain(flag.options);
    if (name === 'check' || name === 'skip') return checkNames(true);
    if (name === 'context' || name === 'cluster' || name === 'user') return kubeconfigNames(name, before);
    return /FILE|PATH|DIR/.test(String(flag.helpValue)) ? undefined : [];
  }
  if (typed.startsWith('-'))
    return [...flags.map(([long, { summary }]): Candidate => [`--${long}`, summary]), ...plain(['--help'])];
  if (id === 'doctor:diff') return undefined;
  if (id === 'doctor:explain') return checkNames(false);
  if (id === 'completion') return plain(SHELLS);
  const summaryOf = (word: string) => commands[present([id, word]).join(':')]?.summary;
  return subcommandsOf(commands, id).map((word): Candidate => [word, summaryOf(word)]);
}

/** What may follow on a command line whose last word is being typed. It never contacts a cluster. */
export async function complete(line: readonly string[], commands: Commands): Promise<string> {
  const words = line.flatMap(apart);
  const typed = words.at(-1) ?? '';
  const found = await candidates(words.slice(0, -1), typed, commands);
  const lines = (found ?? [])
    .filter(([word]) => word.startsWith(typed))
    .map((parts) => present(parts).map(printable).join('\t'));
  return `${[...lines, found ? NO_FILES : FILES].join('\n')}\n`;
}
