import { Help } from '@oclif/core';

export class CozyHelp extends Help {
  /** Lists every command on the first page; oclif would list `doctor` alone, twice. */
  protected override showRootHelp(): Promise<void> {
    this.log(`${this.formatRoot()}\n\n${this.formatCommands(this.sortedCommands)}\n`);
    return Promise.resolve();
  }
}
