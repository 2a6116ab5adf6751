import { Event } from '../../../src/resources/kinds/core.js';
import { Deployment, Pod } from '../../../src/resources/kinds/workloads.js';
import { ago, condition, conditions, object } from './object.js';
import type { Raw } from './object.js';

/** One replica, available. Its one container has the Deployment's name. */
export function deployment(path: string, container: Raw = {}, ...patches: Raw[]): Raw {
  const name = path.split('/').at(-1);
  const spec = {
    replicas: 1,
    selector: { matchLabels: { app: name } },
    template: {
      metadata: { labels: { app: name } },
      spec: { containers: [{ name, image: `example.org/${name}:v1`, ...container }] },
    },
  };
  const status = { observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
  const available = conditions(
    condition('Available', 'True', '9d'),
    condition('Progressing', 'True', '9d', 'NewReplicaSetAvailable'),
  );
  return object(Deployment, path, { spec, status }, available, ...patches);
}

/** Sets the installed Cozystack version. */
export const cozystack = (version: string) =>
  deployment('cozy-system/cozystack-operator', { image: `example.org/cozystack-operator:v${version}` });

/** Running and Ready. */
export function pod(path: string, ...patches: Raw[]): Raw {
  const main = { name: 'main', image: 'example.org/main:v1' };
  const containerStatuses = [{ ...main, ready: true, restartCount: 0, state: { running: { startedAt: ago('9d') } } }];
  const base = { spec: { nodeName: 'node-1', containers: [main] }, status: { phase: 'Running', containerStatuses } };
  return object(
    Pod,
    path,
    base,
    conditions(condition('PodScheduled', 'True', '9d'), condition('Ready', 'True', '9d')),
    ...patches,
  );
}

export function warningEvent({ apiVersion, kind, metadata }: Raw, reason: string, message: string, since = '1m'): Raw {
  const { namespace, name, uid } = metadata;
  const involvedObject = { apiVersion, kind, namespace, name, uid };
  const path = `${namespace ?? 'default'}/${name}.${reason.toLowerCase()}.${since}`;
  return object(Event, path, { type: 'Warning', reason, message, involvedObject, lastTimestamp: ago(since) });
}
