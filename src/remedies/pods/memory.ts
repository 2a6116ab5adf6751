import { memoryLimitOf } from '../../facts/pods/crashes.js';
import type { PodFault } from '../../facts/pods/fault.js';
import type { ValuesOrigin } from '../../facts/releases/values-origin.js';
import { formatSize, MIB } from '../../resources/bytes.js';
import { nameOf } from '../../resources/object.js';
import { parseQuantity } from '../../resources/quantity.js';
import type { Maybe } from '../../support/collections.js';
import { deleteObject } from '../changes.js';
import { describe } from '../reads.js';
import { setValues } from '../releases/values.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';

/** The container that an application's top-level `resources` sizes, in the charts of 1.4 to 1.6. */
const MAIN_CONTAINERS = new Map([
  ['ClickHouse', 'clickhouse'],
  ['MariaDB', 'mariadb'],
  ['MongoDB', 'mongod'],
  ['NATS', 'nats'],
  ['OpenSearch', 'opensearch'],
  ['Postgres', 'postgres'],
  ['Qdrant', 'qdrant'],
  ['RabbitMQ', 'rabbitmq'],
  ['Redis', 'redis'],
]);

const AUTOSCALED = /^(vminsert|vmselect|vmstorage)-(.+?)(-\d{1,3}|-\w{6,10}-\w{5})$/;
const LEAST_RAISED = 128 * MIB;

const doubled = (bytes: number) => formatSize(Math.max(2 * bytes, LEAST_RAISED));

export function memorySteps({ pod, container }: PodFault, name: string, origin: ValuesOrigin): Maybe<Step>[] {
  const limit = parseQuantity(memoryLimitOf(pod, container));
  const kind = origin.by === 'application' ? origin.target?.kind : undefined;
  const [, component, storage] = AUTOSCALED.exec(pod.metadata.name) ?? [];
  const more = limit ? `, to ${doubled(limit)} for a start` : '';
  if (kind === 'Monitoring' && component && component === container)
    return [
      disruptive(
        `Raise ${component}.minAllowed.memory of the entry ${storage} in metricsStorages${more}, and maxAllowed if that is lower, in ${origin.text}. An autoscaler sizes ${name} between the two.`,
      ),
      disruptive(`Delete ${nameOf(pod)}, as the autoscaler sizes a pod only when it is created.`, deleteObject(pod), {
        onlyIf: `minAllowed of ${component} has been raised`,
      }),
    ];
  if (!limit)
    return [
      disruptive(
        `Give container ${container} of ${name} a memory request that covers its use, in ${origin.text}. It has no limit, so its node ran out of memory.`,
      ),
    ];
  const release = kind && MAIN_CONTAINERS.get(kind) === container ? origin.release : undefined;
  const asked = release?.spec?.values?.resources?.memory;
  // Writing twice the pod's limit could lower what the values ask for.
  if (release && (parseQuantity(asked) ?? 0) > limit)
    return [
      step(`See why the ${asked} of memory in ${origin.text} have not reached ${nameOf(pod)}.`, describe(release)),
    ];
  const patch = release && setValues(origin, { resources: { memory: doubled(limit) } });
  return [
    patch
      ? disruptive(`Set resources.memory to ${doubled(limit)} in ${origin.text}. Its pods restart.`, patch, {
          onlyIf: "the tenant's quota and the nodes have room for the larger pods",
        })
      : disruptive(
          `Raise the memory limit of container ${container} of ${name}${more}, in ${origin.text}. Its pods restart.`,
        ),
  ];
}
