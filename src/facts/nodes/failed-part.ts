import type { Condition } from '../../resources/object.js';

/** `silent`: the kubelet does not report, so the machine itself may be off. The others are the kubelet's own word. */
export type FailedPart = 'silent' | 'shutdown' | 'runtime' | 'network' | 'other';

// The kubelet joins several complaints into one message. A dead runtime takes the network with it, so it comes first.
const COMPLAINTS: readonly (readonly [RegExp, FailedPart])[] = [
  [/node is shutting down/, 'shutdown'],
  [/container runtime (is down|not ready|status check)|PLEG is not healthy/, 'runtime'],
  [/network not ready|NetworkPluginNotReady/, 'network'],
];

/** What a Ready condition that is not True blames. */
export function failedPartOf({ status, message = '' }: Condition): FailedPart {
  if (status !== 'False') return 'silent';
  return COMPLAINTS.find(([pattern]) => pattern.test(message))?.[1] ?? 'other';
}
