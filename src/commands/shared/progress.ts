import { printable } from '../../support/words.js';

/** Shows a spinner on stderr while `work` runs, and erases it. Silent unless stdout and stderr are a terminal. */
export async function withProgress<T>(
  title: string,
  work: (onProgress?: (status: string) => void) => Promise<T>,
): Promise<T> {
  if (!process.stdout.isTTY || !process.stderr.isTTY || process.env.TERM === 'dumb') return work();
  const { Listr, ListrLogger, ProcessOutput } = await import('listr2');
  // Taking the terminal over would hide the cursor, and a signal would leave it hidden.
  const screen = new ProcessOutput(process.stderr, process.stderr);
  const processOutput = Object.assign(screen, { hijack() {}, release() {} });
  let outcome: Promise<T> | undefined;
  await new Listr(
    {
      title,
      task: (_, task) => {
        outcome = work((status) => (task.title = `${title}: ${printable(status)}`));
        // The caller reports a failure; the task list would print it a second time.
        return outcome.catch(() => undefined);
      },
    },
    {
      rendererOptions: { logger: new ListrLogger({ processOutput }), clearOutput: true },
      registerSignalListeners: false,
    },
  ).run();
  return outcome ?? work();
}
