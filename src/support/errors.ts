import { getSystemErrorMap } from 'node:util';

/** Why the doctor could not run: one sentence and a next step, printed without a stack trace, exit status 2. */
export class DoctorError extends Error {
  constructor(
    message: string,
    readonly nextStep?: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

const FILE_ERRORS: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file or folder',
  ENOTDIR: 'there is no such file or folder',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'it is larger than a file may be there',
};

export const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? '';

/** A clause for an error of the system. It never holds the error's message, which may quote a file's content. */
export function fileProblem(error: unknown): string {
  const { code, errno = 0 } = error as NodeJS.ErrnoException;
  return FILE_ERRORS[code ?? ''] ?? getSystemErrorMap().get(errno)?.[1] ?? code ?? 'unknown error';
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
