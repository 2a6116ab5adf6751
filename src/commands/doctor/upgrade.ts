import { Command } from '@oclif/core';
import { DoctorError } from '../../support/errors.js';

export class Upgrade extends Command {
  static override hidden = true;

  run(): Promise<void> {
    throw new DoctorError('This build has no upgrade command.');
  }
}
