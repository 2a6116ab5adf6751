import { isTrue } from '../../resources/conditions.js';
import { Deployment } from '../../resources/kinds/workloads.js';
import { FLUX_NAMESPACE, SYSTEM_NAMESPACE } from '../../resources/labels.js';
import type { ObjectRef } from '../../resources/object.js';
import { imageVersion } from '../../resources/version.js';
import type { Version } from '../../resources/version.js';
import { need } from '../../snapshot/needs.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { kubectl } from '../../support/shell.js';
import type { Command } from '../../support/shell.js';
import { findingsOn } from '../check.js';
import type { Link } from '../check.js';
import { FAILURE_CHECKS } from '../releases/failure.js';

export const API = Deployment.ref(SYSTEM_NAMESPACE, 'cozystack-api');
export const CONTROLLER = Deployment.ref(SYSTEM_NAMESPACE, 'cozystack-controller');
export const OPERATOR = Deployment.ref(SYSTEM_NAMESPACE, 'cozystack-operator');
/** source-controller and source-watcher are containers of this one. */
export const FLUX = Deployment.ref(FLUX_NAMESPACE, 'flux');

export const SYSTEM_DEPLOYMENTS = need(Deployment, { namespace: SYSTEM_NAMESPACE });

/** What a platform fault is critical for causing. */
export const FAILING_RELEASE = [...FAILURE_CHECKS, 'release-blocked'];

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

/** Failing pods explain a component's silence only while none of its replicas is left to do the work. */
export const outageLink = (snapshot: Snapshot, ref: ObjectRef): Link | undefined =>
  isAvailable(componentOf(snapshot, ref)) ? undefined : findingsOn(ref, 'pods-failing');

export const rollout = (verb: 'restart' | 'resume' | 'status', { namespace, name }: ObjectRef): Command =>
  kubectl`-n ${namespace} rollout ${verb} deployment/${name}`;

export const logsOf = ({ namespace, name }: ObjectRef, container?: string): Command =>
  container
    ? kubectl`-n ${namespace} logs deployment/${name} -c ${container} --tail=100`
    : kubectl`-n ${namespace} logs deployment/${name} --tail=100`;

/** What gets a component to look at everything again. A restart starts no pod of one that is scaled to zero. */
export const wake = (snapshot: Snapshot, ref: ObjectRef): Command =>
  componentOf(snapshot, ref)?.spec?.replicas === 0
    ? kubectl`-n ${ref.namespace} scale deployment/${ref.name} --replicas=1`
    : rollout('restart', ref);
