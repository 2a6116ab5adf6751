import { Help } from '@oclif/core';
import type { Command, CommandHelp } from '@oclif/core';

/** oclif would compile every text as a template, which is slow. */
function sparingTemplates<T extends { render: (text: string) => string }>(help: T): T {
  const { render } = help;
  help.render = (text) => (text.includes('<%') ? render(text) : text);
  return help;
}

export class CozyHelp extends Help {
  constructor(...args: ConstructorParameters<typeof Help>) {
    super(...args);
    sparingTemplates(this);
  }

  /** Lists every command on the first page; oclif would list `doctor` alone, twice. */
  protected override showRootHelp(): Promise<void> {
    this.log(`${this.formatRoot()}\n\n${this.formatCommands(this.sortedCommands)}\n`);
    return Promise.resolve();
  }

  protected override getCommandHelpClass(command: Command.Loadable): CommandHelp {
    return sparingTemplates(super.getCommandHelpClass(command));
  }
}
