import { Help } from '@oclif/core';
import type { Command, CommandHelp } from '@oclif/core';

export class CozyHelp extends Help {
  /** Lists every command on the first page; oclif would list `doctor` alone, twice. */
  protected override showRootHelp(): Promise<void> {
    this.log(`${this.formatRoot()}\n\n${this.formatCommands(this.sortedCommands)}\n`);
    return Promise.resolve();
  }

  /** oclif would compile every text as a template, which is slow. */
  protected override getCommandHelpClass(command: Command.Loadable): CommandHelp {
    const help = super.getCommandHelpClass(command);
    const { render } = help;
    help.render = (text) => (text.includes('<%') ? render(text) : text);
    return help;
  }
}
