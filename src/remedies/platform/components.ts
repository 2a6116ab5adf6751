import { componentOf } from '../../facts/platform/components.js';
import type { ObjectRef } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { kubectl } from '../../support/shell.js';
import type { Action } from '../step.js';

export const rollout = (verb: 'restart' | 'resume' | 'status', { namespace, name }: ObjectRef): Action =>
  kubectl`-n ${namespace} rollout ${verb} deployment/${name}`;

export const logsOf = ({ namespace, name }: ObjectRef, container?: string): Action =>
  container
    ? kubectl`-n ${namespace} logs deployment/${name} -c ${container} --tail=100`
    : kubectl`-n ${namespace} logs deployment/${name} --tail=100`;

/** What gets a component to look at everything again. A restart starts no pod of one that is scaled to zero. */
export const wake = (snapshot: Snapshot, ref: ObjectRef): Action =>
  componentOf(snapshot, ref)?.spec?.replicas === 0
    ? kubectl`-n ${ref.namespace} scale deployment/${ref.name} --replicas=1`
    : rollout('restart', ref);
