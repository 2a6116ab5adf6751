import { Command } from '@oclif/core';
import { DoctorError } from '../../support/errors.js';

export class Report extends Command {
  static override hidden = true;

  run(): Promise<void> {
    throw new DoctorError('This build has no report command.');
  }
}
