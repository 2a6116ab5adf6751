import { DoctorError, fileProblem, messageOf } from '../../support/errors.js';

export const SAVE_OBJECTS = 'Save objects with kubectl get ... -o yaml, or run cozy doctor bundle.';

/** A file whose content cannot be used. `problem` is a clause such as `is empty`, and never quotes the content. */
export class BadFile extends DoctorError {
  constructor(
    name: string,
    readonly problem: string,
    nextStep = SAVE_OBJECTS,
  ) {
    super(`Cannot read ${name}: it ${problem}.`, nextStep);
  }
}

/** A sound file that holds something else than objects. In a folder it is passed over. */
export class NoObjects extends BadFile {}

export const cutShort = (name: string): BadFile =>
  new BadFile(name, 'is cut short', 'Copy or collect it again; its end is missing.');

/** Names the file in an error of the system or of an unpacking library. */
export function unreadable(name: string, error: unknown): unknown {
  if (error instanceof DoctorError || (error instanceof Error && error.name === 'AbortError')) return error;
  if ((error as NodeJS.ErrnoException).syscall)
    return new DoctorError(`Cannot read ${name}: ${fileProblem(error)}.`, 'Check the path.');
  if (/unexpected (end|EOF)|end of central directory/i.test(messageOf(error))) return cutShort(name);
  return new BadFile(name, `is damaged (${messageOf(error)})`, 'Copy or collect it again.');
}
