import { Certificate } from '../../resources/kinds/certificates.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { pathOf } from '../../resources/object.js';
import { derived } from '../../snapshot/snapshot.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { groupBy, present } from '../../support/collections.js';
import { earliest, formatTime, parseTime } from '../../support/time.js';
import type { Run } from '../run.js';

const bySecret = derived((snapshot) =>
  groupBy(snapshot.all(Certificate), ({ metadata, spec }) => `${metadata.namespace}/${spec?.secretName}`),
);

export const certificateWriting = (
  snapshot: Snapshot,
  namespace: string | undefined,
  secret: string | undefined,
): Certificate | undefined => (secret ? bySecret(snapshot).get(`${namespace}/${secret}`)?.[0] : undefined);

export const secretsMountedBy = ({ spec }: Pod): string[] =>
  present(
    (spec?.volumes ?? []).flatMap(({ secret, projected }) => [
      secret?.secretName,
      ...(projected?.sources ?? []).map((source) => source.secret?.name),
    ]),
  );

/** When the longest-running container of a pod began. */
export const runningSince = ({ status, metadata }: Pod): string | undefined =>
  earliest((status?.containerStatuses ?? []).map(({ state }) => state?.running?.startedAt)) ??
  status?.startTime ??
  metadata.creationTimestamp;

/** A certificate that was renewed under a running pod. A program that reads it only at start still uses the old one. */
export interface RenewedCertificate {
  readonly certificate: Certificate;
  /** When the one before it ran out, if the renewal was on schedule. */
  readonly oldExpiry?: string;
  readonly hasOldExpired: boolean;
  /** A sentence for the evidence. */
  readonly fact: string;
}

function renewalUnder(pod: Pod, certificate: Certificate, { now, age, ago }: Run): RenewedCertificate | undefined {
  const { notBefore, notAfter, renewalTime, revision } = certificate.status ?? {};
  const started = runningSince(pod);
  if (!notBefore || revision === 1 || age(started) <= age(notBefore)) return undefined;
  const [from = NaN, until = NaN, due = NaN] = [notBefore, notAfter, renewalTime].map(parseTime);
  const expiry = from + (until - due);
  const oldExpiry = Number.isNaN(expiry) ? undefined : formatTime(expiry);
  const hasOldExpired = expiry <= now;
  return {
    certificate,
    oldExpiry,
    hasOldExpired,
    fact: `Pod ${pod.metadata.name} has run for ${ago(started)}, and Certificate ${pathOf(certificate)}, which it mounts, was renewed ${ago(notBefore)} ago${hasOldExpired ? `; the certificate before that expired about ${ago(oldExpiry)} ago` : ''}.`,
  };
}

/**
 * The Certificates that a pod mounts and is older than, those whose predecessor has expired first. Most programs reload
 * theirs, so this explains a fault and is none by itself. It reads the Certificates of the pod's namespace.
 */
export const certificatesRenewedUnder = (pod: Pod, run: Run): RenewedCertificate[] =>
  secretsMountedBy(pod)
    .flatMap((secret) => certificateWriting(run.snapshot, pod.metadata.namespace, secret) ?? [])
    .flatMap((certificate) => renewalUnder(pod, certificate, run) ?? [])
    .sort((a, b) => Number(b.hasOldExpired) - Number(a.hasOldExpired));
