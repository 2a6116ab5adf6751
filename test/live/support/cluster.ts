import { inject } from 'vitest';
import { cozy, start } from '../../support/cli.js';
import { writeKubeconfig } from './kubeconfig.js';
import type { KubeconfigOptions } from './kubeconfig.js';
import { servePages } from './network.js';
import type { Pages } from './network.js';
import { Store } from './store.js';

type RunOptions = NonNullable<Parameters<typeof start>[2]>;

export const server = inject('server');
export const store = new Store(server);

/** Writes a kubeconfig and returns its path. */
export const kubeconfig = (options?: KubeconfigOptions) => writeKubeconfig(server, options);

/** Reaches the test server as its administrator, and no other cluster. */
export const clusterEnv = { PATH: server.path, HOME: server.folder, KUBECONFIG: kubeconfig() };

const inCluster = (options: RunOptions = {}) => ({ ...options, env: { ...clusterEnv, ...options.env } });

/** Sets the logs and pages that kubelets and pods answer with. A log also needs its pod's Node, with an address. */
export const serve = (pages: Pages) => servePages(server.folder, pages);

export const reset = () => store.reset().then(() => serve({}));

/** Adds objects exactly as given, status included. */
export const load = (objects: object[]) => store.load(objects);

/** Makes these the only objects in the cluster. */
export const loadOnly = (objects: object[]) => reset().then(() => load(objects));

export const kubectl = (args: string[], options?: RunOptions) => start('kubectl', args, inCluster(options)).finished;

export const helm = (args: string[], options?: RunOptions) => start('helm', args, inCluster(options)).finished;

/** Runs a command line as an operator would paste it. Any failing stage of a pipeline fails it. */
export const shell = (line: string, options?: RunOptions) =>
  start('bash', ['-o', 'pipefail', '-c', line], inCluster(options)).finished;

/** Runs the built `cozy doctor` against the test server. */
export const doctor = (args: string[] = [], options?: RunOptions) => cozy(['doctor', ...args], inCluster(options));

export async function doctorJson(args: string[] = [], options?: RunOptions) {
  const result = await doctor([...args, '-o', 'json'], options);
  if (!result.stdout) throw new Error(`cozy doctor printed no report: ${result.stderr}`);
  return { ...result, report: JSON.parse(result.stdout) };
}
