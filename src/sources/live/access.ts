import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { delimiter, join, resolve } from 'node:path';
import { DoctorError } from '../../support/errors.js';
import type { Target } from '../../support/shell.js';
import { didYouMean, listOf } from '../../support/words.js';
import { mergeKubeconfigs, textOf } from './kubeconfig-files.js';
import type { Entry, MergedConfig } from './kubeconfig-files.js';

export interface AccessOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
  /** These replace the context's cluster and user with others of the kubeconfig. */
  readonly cluster?: string;
  readonly user?: string;
  readonly as?: string;
  readonly asGroup?: readonly string[];
  readonly env?: NodeJS.ProcessEnv;
  /** Where a pod finds its service account. */
  readonly serviceAccountFolder?: string;
  /** A login plugin gets no terminal, and this many milliseconds. */
  readonly loginLimit?: number;
}

/** Which server to talk to, and as whom. */
export interface Access {
  /** What reports call the cluster: the name in `--cluster`, else the context's, or `in-cluster`. */
  readonly name: string;
  /** For errors: `context prod`, or `context prod, user dev`. */
  readonly choice: string;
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
    choice: "this pod's service account",
    server: new URL(`https://${isIPv6(host) ? `[${host}]` : host}:${port}`),
    cluster: { 'certificate-authority': join(folder, 'ca.crt') },
    user: { tokenFile },
    namespace:
      textOf(env.POD_NAMESPACE) ?? (existsSync(namespaceFile) ? readFileSync(namespaceFile, 'utf8').trim() : undefined),
    env,
  };
}

function serverOf(cluster: Entry, choice: string): URL {
  const server = textOf(cluster.server) ?? '';
  const address = server.includes('://') ? server : `https://${server}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol === 'https:' || url?.protocol === 'http:') return url;
  throw new DoctorError(
    `The cluster of ${choice} has no valid server address.`,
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

function partOf(
  config: MergedConfig,
  section: 'cluster' | 'user',
  given: string | undefined,
  context: Entry,
  name?: string,
): Entry {
  const wanted = textOf(given) ?? textOf(context[section]);
  const entry = wanted ? config[section].get(wanted) : {};
  if (entry) return entry;
  if (given)
    throw new DoctorError(
      `The kubeconfig has no ${section} "${given}".`,
      didYouMean(given, [...config[section].keys()]) ?? `Run "kubectl config get-${section}s" for the list.`,
    );
  throw new DoctorError(
    `Context ${name} names the ${section} "${wanted}", which the kubeconfig does not define.`,
    'Repair the kubeconfig, or choose another context with --context.',
  );
}

/** Contexts of different clusters share names, so a command must name the files too, or a paste could reach another. */
function naming(files: readonly string[]): Target {
  const paths = files.map((file) => resolve(file));
  return paths.length > 1 ? { kubeconfigList: paths.join(delimiter) } : { kubeconfig: paths[0] };
}

const filesOf = ({ files, fileOf }: MergedConfig, entries: readonly Entry[]): Target =>
  naming(files.filter((file) => entries.some((entry) => fileOf.get(entry) === file)));

function fromKubeconfig(config: MergedConfig, options: AccessOptions, env: NodeJS.ProcessEnv): Access {
  const contextName = textOf(options.context) ?? config.currentContext;
  const name = textOf(options.cluster) ?? contextName;
  const context = contextName ? config.context.get(contextName) : {};
  if (!name || !context) throw noContext(config, contextName, env);
  const cluster = partOf(config, 'cluster', options.cluster, context, contextName);
  const user = partOf(config, 'user', options.user, context, contextName);
  const files = options.kubeconfig || env.KUBECONFIG ? filesOf(config, [context, cluster, user]) : {};
  const named = { context: contextName, cluster: options.cluster, user: options.user };
  const choice = Object.entries(named)
    .flatMap(([what, value]) => (value ? `${what} ${value}` : []))
    .join(', ');
  return {
    name,
    choice,
    server: serverOf(cluster, choice),
    cluster,
    user,
    namespace: textOf(context.namespace),
    target: { ...files, ...named, as: options.as, asGroup: options.asGroup },
    env,
  };
}

function impersonating(user: Entry, { as, asGroup }: AccessOptions): Entry {
  const acting = { ...user, ...(as && { as }) };
  if (!asGroup?.length) return acting;
  if (acting.as) return { ...acting, 'as-groups': asGroup };
  throw new DoctorError('Kubernetes lets nobody act as a group without a user.', 'Add --as USER to --as-group.');
}

/** Where these options lead, without a look into any file. */
export function targetAsGiven(options: AccessOptions): Target {
  const { kubeconfig, context, cluster, user, as, asGroup, env = process.env } = options;
  const files = kubeconfig ? [kubeconfig] : (env.KUBECONFIG?.split(delimiter) ?? []).filter(existsSync);
  return { ...naming(files), context, cluster, user, as, asGroup };
}

/** Where commands must go, for a run that may not get as far as the cluster. A faulty kubeconfig leaves what was given. */
export function targetOf(options: AccessOptions): Target | undefined {
  try {
    return resolveAccess(options).target;
  } catch (error) {
    if (!(error instanceof DoctorError)) throw error;
    return targetAsGiven(options);
  }
}

/** Chooses the cluster that kubectl would, except that it never falls back to localhost:8080. */
export function resolveAccess(options: AccessOptions): Access {
  const { env = process.env, serviceAccountFolder = SERVICE_ACCOUNT, loginLimit } = options;
  const config = mergeKubeconfigs(options.kubeconfig, env);
  const isChosen = options.kubeconfig || options.context || options.cluster || options.user || config.currentContext;
  const access = (isChosen ? undefined : inCluster(env, serviceAccountFolder)) ?? fromKubeconfig(config, options, env);
  return { ...access, loginLimit, user: impersonating(access.user, options) };
}
