import type { Settings } from '../../diagnosis/settings.js';
import { DoctorError } from '../../support/errors.js';

export function readSettings(path: string | undefined): Promise<Settings> {
  if (path !== undefined) throw new DoctorError(`Cannot read ${path}: this build has no configuration file.`);
  return Promise.resolve({});
}
