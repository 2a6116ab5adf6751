import { dirname } from 'node:path';
import { Config, Plugin, settings } from '@oclif/core';
import type { Command, Interfaces } from '@oclif/core';
import manifest from '../../../package.json' with { type: 'json' };
import { print } from '../shared/terminal.js';
import { CozyHelp } from './help.js';

type CommandClasses = Readonly<Record<string, Command.Class>>;

const named = <T extends object>(things: Record<string, T> = {}) =>
  Object.fromEntries(Object.entries(things).map(([name, thing]) => [name, { ...thing, name }]));

function loadable(id: string, command: Command.Class): Command.Loadable {
  const { summary, description, examples, usage, strict, hidden, aliases, hiddenAliases } = command;
  return {
    ...{ id, summary, description, examples, usage, strict, hidden, aliases, hiddenAliases },
    args: named(command.args),
    flags: named(command.flags),
    load: () => Promise.resolve(Object.assign(command, { id })),
  };
}

/** oclif would look for package.json and the commands in files, which the one-file program does not have. */
async function configFor(commands: CommandClasses): Promise<Config> {
  const { name, version, description, oclif } = manifest;
  const pjson = { name, version, description, oclif } as Interfaces.PJSON;
  settings.enableAutoTranspile = false;
  const root = dirname(process.execPath);
  const plugin = new Plugin({ root, pjson, isRoot: true, ignoreManifest: true });
  await plugin.load();
  plugin.commands = Object.entries(commands).map(([id, command]) => loadable(id, command));
  return Config.load({ root, plugins: new Map([[name, plugin]]) });
}

function asksForHelp(argv: readonly string[]): boolean {
  const decisive = argv.find((word) => ['--', '--help', '-h'].includes(word));
  return decisive !== undefined && decisive !== '--';
}

/** Runs a command line that begins with a command's id, `--help` or `--version`. */
export async function dispatch(argv: string[], commands: CommandClasses): Promise<void> {
  const config = await configFor(commands);
  const [id = '', ...rest] = argv;
  if (id === '--version') await print(`${config.userAgent}\n`);
  else if (asksForHelp(argv)) await new CozyHelp(config).showHelp(id in commands ? [id] : []);
  else await config.runCommand(id, rest);
}
