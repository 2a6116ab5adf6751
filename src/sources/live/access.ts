import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { join, resolve } from 'node:path';
import { DoctorError } from '../../support/errors.js';
import type { Target } from '../../support/shell.js';
import { didYouMean, listOf } from '../../support/words.js';
import { mergeKubeconfigs, textOf } from './kubeconfig-files.js';
import type { Entry, MergedConfig } from './kubeconfig-files.js';

export interface AccessOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly as?: string;
  readonly env?: NodeJS.ProcessEnv;
  /** Where a pod finds its service account. */
  readonly serviceAccountFolder?: string;
  /** A login plugin gets no terminal, and this many milliseconds. */
  readonly loginLimit?: number;
}

/** Which server to talk to, and as whom. */
export interface Access {
  /** The context's name, or `in-cluster`. */
  readonly name: string;
  readonly server: URL;
  readonly cluster: Entry;
  readonly user: Entry;
  /** The context's namespace, or the pod's own. */
  readonly namespace?: string;
  /** Undefined inside a pod, whose credentials mean nothing to whoever pastes a command. */
  readonly target?: Target;
  readonly env: NodeJS.ProcessEnv;
  readonly loginLimit?: number;
}

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

function inCluster(env: NodeJS.ProcessEnv, folder: string): Access | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const [tokenFile, namespaceFile] = [join(folder, 'token'), join(folder, 'namespace')];
  if (!host || !port || !existsSync(tokenFile)) return undefined;
  return {
    name: 'in-cluster',
    server: new URL(`https://${isIPv6(host) ? `[${host}]` : host}:${port}`),
    cluster: { 'certificate-authority': join(folder, 'ca.crt') },
    user: { tokenFile },
    namespace:
      textOf(env.POD_NAMESPACE) ?? (existsSync(namespaceFile) ? readFileSync(namespaceFile, 'utf8').trim() : undefined),
    env,
  };
}

function serverOf(cluster: Entry, context: string): URL {
  const server = textOf(cluster.server) ?? '';
  const address = server.includes('://') ? server : `https://${server}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol === 'https:' || url?.protocol === 'http:') return url;
  throw new DoctorError(
    `The cluster of context ${context} has no valid server address.`,
    'Set its "server" in the kubeconfig to a URL such as https://HOST:6443.',
  );
}

function noContext({ files, context }: MergedConfig, wanted: string | undefined, env: NodeJS.ProcessEnv): DoctorError {
  if (files.length === 0)
    return new DoctorError(
      `No kubeconfig was found ${env.KUBECONFIG ? `at ${env.KUBECONFIG}, where KUBECONFIG points` : 'in KUBECONFIG or ~/.kube/config'}.`,
      'Pass --kubeconfig FILE, read a dump with --from PATH, or try "npm run demo" in the checkout.',
    );
  const names = [...context.keys()];
  if (names.length === 0)
    return new DoctorError(
      `The kubeconfig ${listOf(files)} defines no context.`,
      'Pass the right file with --kubeconfig FILE, or read a dump with --from PATH.',
    );
  const choose = `Choose one with --context: ${names.slice(0, 10).join(', ')}${names.length > 10 ? ', …' : '.'}`;
  return wanted
    ? new DoctorError(`The kubeconfig has no context "${wanted}".`, didYouMean(wanted, names) ?? choose)
    : new DoctorError('The kubeconfig has no current context.', choose);
}

function fromKubeconfig(config: MergedConfig, options: AccessOptions, env: NodeJS.ProcessEnv): Access {
  const name = textOf(options.context) ?? config.currentContext;
  const context = name && config.context.get(name);
  if (!context) throw noContext(config, name, env);
  const part = (section: 'cluster' | 'user'): Entry => {
    const wanted = textOf(context[section]);
    const entry = wanted ? config[section].get(wanted) : {};
    if (entry) return entry;
    throw new DoctorError(
      `Context ${name} names the ${section} "${wanted}", which the kubeconfig does not define.`,
      'Repair the kubeconfig, or choose another context with --context.',
    );
  };
  const cluster = part('cluster');
  const { kubeconfig, as } = options;
  return {
    name,
    server: serverOf(cluster, name),
    cluster,
    user: part('user'),
    namespace: textOf(context.namespace),
    target: { context: name, ...(kubeconfig && { kubeconfig: resolve(kubeconfig) }), ...(as && { as }) },
    env,
  };
}

/** Chooses the cluster that kubectl would, except that it never falls back to localhost:8080. */
export function resolveAccess(options: AccessOptions): Access {
  const { env = process.env, serviceAccountFolder = SERVICE_ACCOUNT, as, loginLimit } = options;
  const config = mergeKubeconfigs(options.kubeconfig, env);
  const isChosen = options.kubeconfig || options.context || config.currentContext;
  const access = (isChosen ? undefined : inCluster(env, serviceAccountFolder)) ?? fromKubeconfig(config, options, env);
  return { ...access, loginLimit, user: { ...access.user, ...(as && { as }) } };
}
