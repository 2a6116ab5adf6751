import type { Command } from '@oclif/core';
import { DoctorError } from '../../support/errors.js';
import { didYouMean, nearest } from '../../support/words.js';

/** Commands by id, such as `doctor:vm`. */
export type Commands = Readonly<Record<string, Pick<typeof Command, 'flags' | 'summary' | 'aliases' | 'hidden'>>>;

type Flag = (typeof Command)['flags'][string];

export const flagsOf = (command: Commands[string] | undefined): [string, Flag][] =>
  Object.entries(command?.flags ?? {}).filter(([, { hidden }]) => !hidden);

/** The flag that `--name` or `-c` stands for, with its name. */
export const flagNamed = (word: string, flags: readonly [string, Flag][]): [string, Flag] | undefined =>
  flags.find(([name, { char }]) => word === `--${name}` || (char && word === `-${char}`));

/** The last word of each command directly under another, or at the top. */
export function subcommandsOf(commands: Commands, parent: string | undefined): string[] {
  const prefix = parent ? `${parent}:` : '';
  return Object.keys(commands)
    .filter((id) => id.startsWith(prefix))
    .map((id) => id.slice(prefix.length))
    .filter((name) => !name.includes(':'));
}

export interface CommandLine {
  readonly id?: string;
  /** Flags and arguments, in their order. */
  readonly rest: readonly string[];
  /** The words of `rest` that are neither flags nor their values. */
  readonly args: readonly string[];
}

/** Picks out the command's words, wherever flags stand among them. */
export function splitCommandLine(argv: readonly string[], commands: Commands): CommandLine {
  const flags = Object.values(commands).flatMap(flagsOf);
  const [rest, args]: [string[], string[]] = [[], []];
  let id: string | undefined;
  let isValue = false;
  for (const word of argv) {
    const isFlag: boolean = !isValue && word.startsWith('-') && word !== '-';
    const isWord = !isValue && !isFlag;
    isValue = isFlag && flagNamed(word, flags)?.[1].type === 'option';
    const mayName = isWord && args.length === 0 && !rest.includes('--');
    const longer = id ? `${id}:${word}` : word;
    const named = Object.keys(commands).find((key) => key === longer || commands[key]?.aliases.includes(longer));
    if (mayName && named) id = named;
    else if (mayName && word === 'help' && subcommandsOf(commands, id).length > 0) rest.push('--help');
    else {
      rest.push(word);
      if (isWord) args.push(word);
    }
  }
  return { id, rest, args };
}

function unknownCommand(word: string, parent: string | undefined, commands: Commands): DoctorError {
  const spell = (id: string | undefined) => ['cozy', ...(id?.split(':') ?? [])].join(' ');
  const idOfName = new Map(Object.keys(commands).map((id) => [id.split(':').at(-1) ?? id, id]));
  const [near] = nearest(word, idOfName.keys());
  // It may be a webhook's secret URL whose flag was forgotten.
  const typed = word.includes('://') ? '(a URL)' : word;
  return new DoctorError(
    `"${spell(parent)} ${typed}" is not a command.`,
    near ? `Did you mean "${spell(idOfName.get(near))}"?` : `Run "${spell(parent)} --help" for the list.`,
  );
}

/** The command line as oclif expects it: the command first. */
export function forOclif(argv: readonly string[], commands: Commands): string[] {
  const { id, rest, args } = splitCommandLine(argv, commands);
  if (rest[0] === '--version' || (!id && args[0] === 'version')) return ['--version'];
  const [word] = args;
  const before = rest[rest.indexOf(word ?? '') - 1] ?? '';
  const followsUnknownFlag = /^--[^=]+$/.test(before) && !flagNamed(before, flagsOf(commands[id ?? '']));
  if (word !== undefined && !followsUnknownFlag && subcommandsOf(commands, id).length > 0)
    throw unknownCommand(word, id, commands);
  if (id) return [id, ...rest];
  if (rest.length === 0 || rest.includes('--help') || rest.includes('-h')) return ['--help'];
  throw new DoctorError('No command was given.', 'Did you mean "cozy doctor"?');
}

/** For oclif's complaint about a flag that the command does not have. */
export function suggestFlag(complaint: string, argv: readonly string[], commands: Commands): string | undefined {
  const typed = /Nonexistent flags?: (--[\w-]+)/.exec(complaint)?.[1];
  const { id = '' } = splitCommandLine(argv, commands);
  const names = flagsOf(commands[id]).map(([name]) => `--${name}`);
  return typed && didYouMean(typed, names);
}
