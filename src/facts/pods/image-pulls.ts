import type { ContainerStatus, Pod } from '../../resources/kinds/workloads.js';
import { containerOf } from '../../resources/pods.js';
import { warningsAbout } from '../../snapshot/events.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import type { PodFault } from './fault.js';
import { CAUSES } from './pull-causes.js';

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
