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

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
