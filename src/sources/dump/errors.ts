import { DoctorError, fileProblem, messageOf } from '../../support/errors.js';

export const SAVE_OBJECTS = 'Save objects with kubectl get ... -o yaml, or run cozy doctor bundle.';
const UNPACK = 'Unpack it, and pass the folder to --from.';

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

/** What a file that yields no object holds: `objects` that cannot be read, or something `unknown`, as when it is empty. */
type Holding = 'objects' | 'unknown' | 'empty-list' | 'other';

/** In a folder such a file is passed over, and `holds` tells whether that is a loss. */
export class NoObjects extends BadFile {
  constructor(
    name: string,
    problem: string,
    readonly holds: Holding = 'other',
    nextStep?: string,
  ) {
    super(name, problem, nextStep);
  }
}

export const cutShort = (name: string): BadFile =>
  new BadFile(name, 'is cut short', 'Copy or collect it again; its end is missing.');

/** Names the file in an error of the system or of an unpacking library. */
export function unreadable(name: string, error: unknown): unknown {
  if (error instanceof DoctorError || (error instanceof Error && error.name === 'AbortError')) return error;
  if ((error as NodeJS.ErrnoException).syscall)
    return new DoctorError(`Cannot read ${name}: ${fileProblem(error)}.`, 'Check the path.');
  if (/unexpected (end|EOF)|end of central directory/i.test(messageOf(error))) return cutShort(name);
  if (/encrypted/i.test(messageOf(error))) return new BadFile(name, 'is locked with a password', UNPACK);
  if (/unsupported|not supported|relative path|absolute path/i.test(messageOf(error)))
    return new BadFile(name, 'is a sort of zip file that cannot be read directly', UNPACK);
  return new BadFile(name, 'is damaged and cannot be unpacked', 'Copy or collect it again.');
}
