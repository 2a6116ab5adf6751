import { randomBytes } from 'node:crypto';
import { closeSync, constants, openSync, rmSync } from 'node:fs';
import { access, link, lstat, open, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf, DoctorError, fileProblem } from '../support/errors.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const alreadyExists = (path: string) =>
  new DoctorError(`${path} already exists.`, 'Choose another name with --file, or replace it with --force.');
const cannotWrite = (path: string, cause: string) =>
  new DoctorError(`Cannot write ${path}: ${cause}.`, 'Nothing was written. Choose another place with --file.');
const whyUnwritable = (error: unknown) =>
  ['ENOENT', 'ENOTDIR'].includes(codeOf(error)) ? 'its folder does not exist' : fileProblem(error);
const explained = (path: string, error: unknown) =>
  error instanceof DoctorError ? error : cannotWrite(path, whyUnwritable(error));

/** Says before a long read that its result could not be saved. */
export async function checkWritable(path: string, force: boolean): Promise<void> {
  const existing = await lstat(path).catch(() => undefined);
  if (existing && !existing.isFile()) throw cannotWrite(path, 'it is not a regular file');
  if (existing && !force) throw alreadyExists(path);
  await access(dirname(path), constants.W_OK).catch((error: unknown) => {
    throw explained(path, error);
  });
}

/** Unlike a rename, a link fails if the name has been taken meanwhile. */
async function claim(temporary: string, path: string): Promise<void> {
  try {
    await link(temporary, path);
  } catch (error) {
    if (codeOf(error) === 'EEXIST') throw alreadyExists(path);
    // FAT and some network file systems have no links.
    await checkWritable(path, false);
    await rename(temporary, path);
  }
}

/** The file appears whole or not at all, and only its owner can read it. */
export async function save(path: string, content: Buffer, force: boolean): Promise<void> {
  await checkWritable(path, force);
  const temporary = join(dirname(path), `.cozy-bundle-${randomBytes(6).toString('hex')}.partial`);
  const cleanUp = () => {
    for (const signal of SIGNALS) process.off(signal, interrupt);
    rmSync(temporary, { force: true });
  };
  const interrupt = (signal: NodeJS.Signals) => {
    cleanUp();
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    // Created at once, so that no signal is handled before there is a file to remove.
    closeSync(openSync(temporary, 'wx', 0o600));
    const file = await open(temporary, 'r+');
    try {
      await file.writeFile(content);
      await file.sync();
    } finally {
      await file.close();
    }
    await (force ? rename(temporary, path) : claim(temporary, path));
  } catch (error) {
    throw explained(path, error);
  } finally {
    cleanUp();
  }
}
