import { X509Certificate } from 'node:crypto';
import { DoctorError } from '../../support/errors.js';
import { formatTime } from '../../support/time.js';
import { shorten } from '../../support/words.js';
import type { Access } from './access.js';
import type { ApiError } from './api-error.js';
import type { Credential } from './credentials.js';

export interface Circumstances {
  readonly access: Access;
  readonly credential: Credential;
  readonly proxy?: URL;
  readonly namespace?: string;
  readonly now: number;
}

/** The user that a 403 names. */
export const userIn = (error: ApiError | undefined): string | undefined =>
  /User "([^"]+)"/.exec(error?.said ?? '')?.[1];

function expiryOf({ cert, headers }: Credential): { what: string; time: number } | undefined {
  try {
    if (cert) return { what: 'client certificate', time: Date.parse(new X509Certificate(cert as string).validTo) };
    const claims = Buffer.from(headers.authorization?.split('.')[1] ?? '', 'base64url').toString();
    return { what: 'token', time: (JSON.parse(claims) as { exp: number }).exp * 1000 };
  } catch {
    return undefined;
  }
}

function refusedLogin({ access, credential, now }: Circumstances): DoctorError {
  const expiry = expiryOf(credential);
  const nextStep = credential.cert
    ? 'Get a new kubeconfig; on Talos, run "talosctl kubeconfig".'
    : 'Log in again, or get a new kubeconfig.';
  return new DoctorError(
    expiry && expiry.time < now
      ? `The ${expiry.what} of ${access.choice} expired at ${formatTime(expiry.time)}.`
      : `The cluster refused the credentials of ${access.choice}: they have expired or are not valid.`,
    nextStep,
  );
}

function forbidden(error: ApiError, { access, namespace }: Circumstances): DoctorError {
  const user = userIn(error);
  const [, group] = /^groups "([^"]+)" is forbidden: .*cannot impersonate/.exec(error.said ?? '') ?? [];
  if (group) return new DoctorError(`User ${user} may not act as a member of ${group}.`, 'Leave out --as-group.');
  if (error.said?.includes('cannot impersonate'))
    return new DoctorError(`User ${user} may not act as ${String(access.user.as)}.`, 'Leave out --as.');
  if (user === 'system:anonymous')
    return new DoctorError(
      `The cluster accepts no credentials of ${access.choice}.`,
      'Choose another with --context, or get a new kubeconfig.',
    );
  return new DoctorError(
    `${user ? `User ${user}` : `The user of ${access.choice}`} is forbidden to list anything that the doctor reads ${namespace ? `in ${namespace}` : 'across the cluster'}.`,
    'Name a namespace that you have rights in with -n, or choose another user with --context.',
  );
}

function insecure({ code = '', message }: ApiError, server: string): DoctorError {
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID')
    return new DoctorError(
      `The certificate of ${server} was issued for another name.`,
      'Use an address that it lists, or set tls-server-name in the kubeconfig.',
    );
  if (code === 'CERT_HAS_EXPIRED' || code === 'CERT_NOT_YET_VALID')
    return new DoctorError(
      `The certificate of ${server} ${code === 'CERT_HAS_EXPIRED' ? 'has expired' : 'is not valid yet'} by this machine's clock.`,
      "Check the date here; if it is right, renew the API server's certificate.",
    );
  if (/SELF_SIGNED|^UNABLE_TO_|CERT_SIGNATURE|UNTRUSTED/.test(code))
    return new DoctorError(
      `The certificate of ${server} is not signed by an authority that the kubeconfig trusts.`,
      'If the cluster was reinstalled, get a new kubeconfig; otherwise check its certificate-authority.',
    );
  const why = /SSL routines:[^:]*:([^:]+)/.exec(message)?.[1] ?? shorten(message, 80);
  return new DoctorError(
    `No secure connection to ${server} could be made: ${why}.`,
    "Check the kubeconfig's server address and client certificate.",
  );
}

/** Why nothing at all could be read. */
export function explainFailure(error: ApiError, circumstances: Circumstances): DoctorError {
  const { access, proxy } = circumstances;
  const server = `${access.server.origin} (${access.choice})`;
  if (error.fault === 'tls') return insecure(error, server);
  if (error.fault === 'status' && error.status === 401) return refusedLogin(circumstances);
  if (error.fault === 'status' && error.status === 403) return forbidden(error, circumstances);
  if (error.fault === 'garbled' || (error.fault === 'status' && (error.status ?? 0) < 408))
    return new DoctorError(
      `${server} does not answer like a Kubernetes API: ${error.message}.`,
      "Check the kubeconfig's server address, and whether a login page or proxy stands in between.",
    );
  if (error.fault === 'status')
    return new DoctorError(
      `Nothing could be read from ${server}: ${error.message}.`,
      error.status === 429
        ? 'Try again, or use a kubeconfig of the group system:masters, as "talosctl kubeconfig" gives: its requests are never queued.'
        : 'Look at kube-apiserver and etcd on the control-plane nodes, then try again.',
    );
  if (error.wasSent)
    return new DoctorError(
      `${server} took the requests, but gave ${error.message}.`,
      'Look at kube-apiserver, etcd and any load balancer before them, or allow more time with --request-timeout.',
    );
  const otherwise =
    error.fault === 'silence' ? 'allow more time with --request-timeout' : 'choose another cluster with --context';
  return new DoctorError(
    `Cannot reach ${server}${proxy ? ` through the proxy ${proxy.host}` : ''}: ${error.message}.`,
    `Check the ${proxy ? 'proxy' : 'VPN'} and that the API server runs, or ${otherwise}.`,
  );
}
