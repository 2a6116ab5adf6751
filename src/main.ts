import { fileURLToPath } from 'node:url';
import { Errors, run, settings } from '@oclif/core';
import { DoctorError, messageOf } from './support/errors.js';
import { printable } from './support/words.js';

const COULD_NOT_RUN = 2;

// oclif adds its own hint to the message, also to ours when a flag's value is refused.
const withoutHint = (error: Error) =>
  error.message.replace(/\s*See more help with --help/, '').replace(/\s*\n\s*/g, ' ');

function describeFailure(error: unknown): string[] {
  if (error instanceof DoctorError)
    return [withoutHint(error).replace(/^Parsing (--\S+)/, '$1:'), error.nextStep ?? ''];
  if (error instanceof Errors.CLIError) return [withoutHint(error), 'Run it with --help for the usage.'];
  return [
    `Unexpected failure: ${messageOf(error)}`,
    'This is a bug in cozy doctor. Set COZY_DEBUG=1 for the stack trace, and please report it.',
  ];
}

export async function main(argv: string[], root: URL): Promise<void> {
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
  settings.enableAutoTranspile = false;
  try {
    await run(argv, { root: fileURLToPath(root) });
  } catch (error) {
    const [problem = '', nextStep] = describeFailure(error).map(printable);
    process.stderr.write(`Error: ${problem}\n${nextStep ? `${nextStep}\n` : ''}`);
    if (process.env.COZY_DEBUG) console.error(error);
    process.exitCode = COULD_NOT_RUN;
  }
}
