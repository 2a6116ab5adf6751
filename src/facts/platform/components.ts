import { isTrue } from '../../resources/conditions.js';
import { Deployment, Pod } from '../../resources/kinds/workloads.js';
import { FLUX_NAMESPACE, SYSTEM_NAMESPACE } from '../../resources/labels.js';
import type { ObjectRef } from '../../resources/object.js';
import { imageVersion } from '../../resources/version.js';
import type { Version } from '../../resources/version.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';

export const API = Deployment.ref(SYSTEM_NAMESPACE, 'cozystack-api');
export const CONTROLLER = Deployment.ref(SYSTEM_NAMESPACE, 'cozystack-controller');
export const OPERATOR = Deployment.ref(SYSTEM_NAMESPACE, 'cozystack-operator');
/** source-controller and source-watcher are containers of this one. */
export const FLUX = Deployment.ref(FLUX_NAMESPACE, 'flux');

export const SYSTEM_DEPLOYMENTS = need(Deployment, { namespace: SYSTEM_NAMESPACE });

export const SYSTEM_PODS = need(Pod, { namespace: SYSTEM_NAMESPACE });
export const FLUX_PODS = need(Pod, { namespace: FLUX_NAMESPACE });

export const componentOf = (snapshot: Snapshot, { namespace, name }: ObjectRef): Deployment | undefined =>
  snapshot.get(Deployment, namespace, name);

/** The operator upgrades first, so each component is judged by its own tag. */
export function componentVersion(component: Deployment | undefined): Version | undefined {
  const containers = component?.spec?.template?.spec?.containers ?? [];
  return imageVersion((containers.find(({ name }) => name === component?.metadata.name) ?? containers[0])?.image);
}

export const isAvailable = (component: Deployment | undefined): boolean =>
  component?.spec?.replicas !== 0 &&
  ((component?.status?.availableReplicas ?? 0) > 0 || isTrue(component, 'Available'));

/** A fact for the evidence, if the component was read and does not run. */
export function outageOf(snapshot: Snapshot, ref: ObjectRef): string | undefined {
  const component = componentOf(snapshot, ref);
  if (!component || isAvailable(component)) return undefined;
  return `${ref.name} ${component.spec?.replicas === 0 ? 'is scaled to zero' : 'has no available pod'}.`;
}
