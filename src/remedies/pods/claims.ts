import type { Pod } from '../../resources/kinds/workloads.js';
import { claimNamesOf } from '../../resources/pods.js';
import { kubectl } from '../../support/shell.js';
import { byHand } from '../changes.js';
import type { Manual } from '../operation.js';

/** One command, since a claim goes only with its pod, and a pod that is replaced first keeps its claim. */
export function deleteWithClaims(pod: Pod): Manual {
  const { namespace, name } = pod.metadata;
  const claims = claimNamesOf(pod);
  // CloudNativePG names an instance's claim after its pod.
  const doomed = [...(claims.length > 0 ? claims : [name]).map((claim) => `pvc/${claim}`), `pod/${name}`];
  return byHand(kubectl`-n ${namespace} delete ${doomed} --wait=false`, pod);
}
