import { Errors } from '@oclif/core';
import { Completion } from './commands/completion.js';
import { COMMANDS as DOCTOR_COMMANDS } from './commands/index.js';
import { forOclif, suggestFlag } from './commands/launch/command-line.js';
import { complete } from './commands/launch/complete.js';
import { dispatch } from './commands/launch/dispatch.js';
import { print } from './commands/shared/terminal.js';
import { DoctorError, messageOf } from './support/errors.js';
import { SECOND } from './support/time.js';
import { printable } from './support/words.js';

export const COMMANDS = { ...DOCTOR_COMMANDS, completion: Completion };

const COULD_NOT_RUN = 2;

// oclif adds its own hint to the message, also to ours when a flag's value is refused.
const withoutHint = (error: Error) =>
  error.message.replace(/\s*See more help with --help/, '').replace(/\s*\n\s*/g, ' ');

function describeFailure(error: unknown, argv: readonly string[]): string[] {
  if (error instanceof DoctorError)
    return [withoutHint(error).replace(/^Parsing (--\S+)/, '$1:'), error.nextStep ?? ''];
  if (error instanceof Errors.CLIError || (error instanceof Error && error.message.startsWith('Parsing --')))
    return [withoutHint(error), suggestFlag(error.message, argv, COMMANDS) ?? 'Run it with --help for the usage.'];
  if (error instanceof Error && 'syscall' in error && error.syscall === 'write')
    return [`Cannot write the output: ${error.message}.`, 'Send it somewhere else, or free some space.'];
  return [
    `Unexpected failure: ${messageOf(error)}`,
    'This is a bug in cozy doctor. Set COZY_DEBUG=1 for the stack trace, and please report it.',
  ];
}

function fail(error: unknown, argv: readonly string[]): void {
  const [problem = '', nextStep] = describeFailure(error, argv).map(printable);
  process.stderr.write(`Error: ${problem}\n${nextStep ? `${nextStep}\n` : ''}`);
  if (process.env.COZY_DEBUG) console.error(error);
  process.exitCode = COULD_NOT_RUN;
}

/** No signal handler is installed: Ctrl-C ends a run at once, unless its command has something to tidy up. */
export async function main(argv: string[]): Promise<void> {
  const die = (error: unknown) => {
    fail(error, argv);
    process.exit();
  };
  // Node's own status for a crash is 1, which would read as "findings".
  process.on('uncaughtException', die);
  process.stderr.on('error', () => undefined);
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') die(error);
  });
  try {
    if (argv[0] === '__complete') await print(await complete(argv.slice(1), COMMANDS));
    else await dispatch(forOclif(argv, COMMANDS), COMMANDS);
  } catch (error) {
    fail(error, argv);
  }
  // A connection that a proxy never answered cannot be closed, and would keep the process alive.
  const exitOnceWritten = () => process.stdout.write('', () => process.exit());
  setTimeout(exitOnceWritten, SECOND).unref();
}
