import type { PullFailure } from '../../facts/pods/pull-causes.js';
import { nameOf } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Maybe } from '../../support/collections.js';
import { talosQuery } from '../nodes/talos.js';
import { describe } from '../reads.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import type { Placed } from './placement.js';

/** The kubelet retries a pull within five minutes, so no step touches the pod. */
export function pullSteps({ image, registry, cause }: PullFailure, placed: Placed, snapshot: Snapshot): Maybe<Step>[] {
  const { pod, name, settings } = placed;
  const node = pod.spec?.nodeName;
  const talos = talosQuery(snapshot, node);
  const correct = (onlyIf?: string) =>
    disruptive(`Correct the image ${image} of ${name} in ${settings}.`, undefined, { onlyIf });
  switch (cause) {
    case 'name':
    case 'absent':
      return [disruptive(`Correct the image ${image} of ${name} in ${settings}, or push it to ${registry}.`)];
    case 'platform':
      return [disruptive(`Give ${name} an image that is built for node ${node}, in ${settings}.`)];
    case 'policy':
      return [disruptive(`Set the imagePullPolicy of ${name} to IfNotPresent in ${settings}.`)];
    case 'access':
      return [
        correct(`${registry} has no such repository`),
        step(
          `Give ${name} a valid pull secret for ${registry} in namespace ${pod.metadata.namespace}, or give the nodes credentials for that registry.`,
        ),
      ];
    case 'dns':
      return [
        correct(`the name ${registry} is mistyped`),
        step(
          `Make the name ${registry} resolve on node ${node}, which asks its own DNS servers and not the cluster's.`,
          talos`get resolvers`,
        ),
      ];
    case 'tls':
      return [
        step(`Renew the certificate of ${registry}, or have the nodes trust its authority in their registry settings.`),
      ];
    case 'rate':
      return [
        step(`Wait for the limit on pulls from ${registry} to pass, or give the nodes credentials or a mirror for it.`),
      ];
    case 'disk':
      return [step(`Free disk space on node ${node}.`, talos`usage --humanize --depth 2 /var/lib`)];
    case 'network':
      return [
        step(`Open the way from node ${node} to ${registry} (route, firewall or proxy), or give the nodes a mirror.`),
      ];
    case 'outage':
      return [step(`Repair ${registry} or its mirror, or wait for it to return.`)];
    case undefined:
      return [
        step(`Read why ${nameOf(pod)} cannot pull ${image}.`, describe(pod)),
        correct(`${registry} has no such image`),
      ];
  }
}
