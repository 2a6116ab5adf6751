import type { ContainerStatus, Pod } from '../../resources/kinds/workloads.js';
import { containerOf } from '../../resources/pods.js';
import { warningsAbout } from '../../snapshot/events.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import type { PodFault } from './fault.js';

// The first match decides: a full disk and a refused token both end in words that a later row knows too.
const CAUSES = [
  ['name', /InvalidImageName|invalid reference format/, 'its name is invalid'],
  ['policy', /ErrImageNeverPull/, 'it is not on the node, and its pull policy is Never'],
  ['disk', /no space left on device/, "the node's disk is full"],
  ['dns', /no such host|server misbehaving|lookup \S+( on \S+)?: /, 'the node cannot resolve the name of REGISTRY'],
  ['tls', /x509: |tls: |HTTP response to HTTPS client/, 'the node cannot make a trusted TLS connection to REGISTRY'],
  ['rate', /toomanyrequests|Too Many Requests|pull QPS exceeded/i, 'too many pulls were asked of REGISTRY'],
  ['access', /Unauthorized|Forbidden|access denied|denied: |authoriz|no basic auth/i, 'REGISTRY denies access'],
  ['platform', /no match for platform/, "it was not built for the node's architecture"],
  ['absent', /not found|NotFound|manifest unknown|name unknown/, 'that name or tag does not exist in REGISTRY'],
  [
    'network',
    /i\/o timeout|connection re(fused|set)|no route to host|unreachable|handshake timeout/,
    'the node cannot reach REGISTRY',
  ],
  ['outage', /\b50\d [A-Z]/, 'REGISTRY answers with a server error'],
] as const;

export interface PullFailure {
  readonly image: string;
  readonly registry: string;
  /** Undefined once the events have expired, on a kubelet that does not repeat the cause. */
  readonly cause?: (typeof CAUSES)[number][0];
}

function registryOf(image: string): string {
  const [host = '', path] = image.split('/');
  return path !== undefined && /[.:]|^localhost$/.test(host) ? host : 'docker.io';
}

function credentialsOf(pod: Pod, snapshot: Snapshot): string {
  const [unread] = warningsAbout(snapshot, pod, 'FailedToRetrieveImagePullSecret');
  const names = present((pod.spec?.imagePullSecrets ?? []).map(({ name }) => name));
  if (unread?.message) return unread.message;
  return names.length > 0
    ? `The pod names the pull secret ${listOf(names)}.`
    : 'The pod names no pull secret. A registry may give the same answer for a repository that does not exist.';
}

export function pullFault(pod: Pod, status: ContainerStatus, snapshot: Snapshot): PodFault {
  const { reason = '', message } = status.state?.waiting ?? {};
  const image = containerOf(pod, status.name)?.image ?? status.image ?? '';
  const pulls = warningsAbout(snapshot, pod, 'Failed').filter((event) => event.message?.startsWith('Failed to pull'));
  const detail = (pulls.find((event) => event.message?.includes(`"${image}"`)) ?? pulls[0])?.message ?? message;
  // An image's own name may hold any of the words.
  const words = `${reason} ${detail?.replace(/"[^"]*"/g, '') ?? ''}`;
  const [cause, , meaning] = CAUSES.find(([, signature]) => signature.test(words)) ?? [];
  const registry = registryOf(image);
  const why = meaning ? `: ${meaning.replace('REGISTRY', () => `registry ${registry}`)}` : '';
  return {
    pod,
    container: status.name,
    type: 'image',
    brief: `image ${image.replace(/(@sha256:\w{12})\w+/, '$1…')} cannot be pulled (${reason})${why}`,
    detail,
    facts: cause === 'access' ? [credentialsOf(pod, snapshot)] : [],
    pull: { image, registry, cause },
  };
}
