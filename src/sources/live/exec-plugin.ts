import { spawn } from 'node:child_process';
import { basename } from 'node:path';
import { isRecord } from '../../support/collections.js';
import { DoctorError, fileProblem } from '../../support/errors.js';
import { MINUTE } from '../../support/time.js';
import { commandLine, kubectl } from '../../support/shell.js';
import type { Access } from './access.js';
import { textOf } from './kubeconfig-files.js';
import type { Entry } from './kubeconfig-files.js';

export interface PluginCredential {
  readonly token?: string;
  readonly cert?: string;
  readonly key?: string;
}

/** Time for a login in a browser, after which an unattended run gives up. */
const UNATTENDED_LIMIT = 3 * MINUTE;

const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function clusterInfo({ server, cluster }: Access, ca: Buffer | undefined) {
  const extension = listIn(cluster.extensions)
    .filter(isRecord)
    .find(({ name }) => name === 'client.authentication.k8s.io/exec');
  return {
    server: textOf(cluster.server) ?? server.href,
    'tls-server-name': cluster['tls-server-name'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'],
    'certificate-authority-data': ca?.toString('base64'),
    'proxy-url': cluster['proxy-url'],
    config: extension?.extension,
  };
}

function credentialIn(output: string): PluginCredential | undefined {
  try {
    const { status } = JSON.parse(output) as { status: Entry };
    const [token, cert, key] = [status.token, status.clientCertificateData, status.clientKeyData].map(textOf);
    return token || (cert && key) ? { token, cert, key } : undefined;
  } catch {
    return undefined;
  }
}

/** Runs a credential plugin as kubectl does: it gets the terminal, so that it can prompt or print a login link. */
export async function runExecPlugin(exec: Entry, access: Access, ca: Buffer | undefined): Promise<PluginCredential> {
  const command = textOf(exec.command) ?? '';
  const trial = commandLine(kubectl`version`, access.target) ?? 'kubectl version';
  const failure = (what: string, nextStep = `Check that "${trial}" can log in.`) =>
    new DoctorError(`The login plugin ${basename(command)} of ${access.choice} ${what}.`, nextStep);
  if (!command) throw failure('has no command');
  const { loginLimit } = access;
  const interactive = exec.interactiveMode !== 'Never' && process.stdin.isTTY && !loginLimit;
  if (exec.interactiveMode === 'Always' && !interactive) throw failure('needs a terminal', 'Run it from a terminal.');

  const spec = {
    interactive: Boolean(interactive),
    cluster: exec.provideClusterInfo ? clusterInfo(access, ca) : undefined,
  };
  const env = { ...access.env };
  for (const { name, value } of listIn(exec.env).filter(isRecord)) env[String(name)] = textOf(value) ?? '';
  env.KUBERNETES_EXEC_INFO = JSON.stringify({ kind: 'ExecCredential', apiVersion: exec.apiVersion, spec });

  const output = await new Promise<string>((resolve, reject) => {
    const child = spawn(command, listIn(exec.args).map(String), {
      env,
      // In a session of its own it cannot prompt on /dev/tty either.
      detached: Boolean(loginLimit) && process.platform !== 'win32',
      stdio: [interactive ? 'inherit' : 'ignore', 'pipe', loginLimit ? 'ignore' : 'inherit'],
    });
    const giveUp = () => {
      child.kill();
      child.stdout.destroy();
      child.unref();
      reject(failure('did not finish in time'));
    };
    if (!interactive) setTimeout(giveUp, loginLimit ?? UNATTENDED_LIMIT).unref();
    let text = '';
    child.stdout.setEncoding('utf8').on('data', (more: string) => (text += more));
    child.on('error', (error) => {
      const hint = textOf(exec.installHint)?.trim() ?? 'Install it, or put it on the PATH.';
      reject(failure(`cannot be started: ${fileProblem(error)}`, hint));
    });
    child.on('close', (status, signal) =>
      status === 0 ? resolve(text) : reject(failure(`failed with ${signal ?? `exit status ${status}`}`)),
    );
  });
  const credential = credentialIn(output);
  if (!credential) throw failure('printed no credential');
  return credential;
}
