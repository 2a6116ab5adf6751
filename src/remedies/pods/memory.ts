import { memoryLimitOf } from '../../facts/pods/crashes.js';
import type { PodFault } from '../../facts/pods/fault.js';
import type { ValuesOrigin } from '../../facts/releases/values-origin.js';
import { nameOf } from '../../resources/object.js';
import { parseQuantity } from '../../resources/quantity.js';
import type { Maybe } from '../../support/collections.js';
import { deleteObject } from '../changes.js';
import { setValues } from '../releases/values.js';
import { disruptive } from '../step.js';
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

const AUTOSCALED = /^(vminsert|vmselect|vmstorage)-(.+?)(-\d+|-\w+-\w{5})$/;
const MEBIBYTE = 2 ** 20;
const LEAST_RAISED = 128 * MEBIBYTE;

function doubled(bytes: number): string {
  const mebibytes = Math.ceil(Math.max(2 * bytes, LEAST_RAISED) / MEBIBYTE);
  return mebibytes % 1024 === 0 ? `${mebibytes / 1024}Gi` : `${mebibytes}Mi`;
}

export function memorySteps({ pod, container }: PodFault, name: string, origin: ValuesOrigin): Maybe<Step>[] {
  const limit = parseQuantity(memoryLimitOf(pod, container));
  const kind = origin.by === 'application' ? origin.target?.kind : undefined;
  const [, component] = AUTOSCALED.exec(pod.metadata.name) ?? [];
  const more = limit ? `, to ${doubled(limit)} for a start` : '';
  if (kind === 'Monitoring' && component && component === container)
    return [
      disruptive(
        `Raise ${component}.minAllowed.memory of this pod's entry in metricsStorages${more}, and maxAllowed if that is lower, in ${origin.text}. An autoscaler sizes ${name} between the two.`,
      ),
      disruptive(`Delete ${nameOf(pod)}: the autoscaler sizes a pod only when it is created.`, deleteObject(pod), {
        onlyIf: `minAllowed of ${component} has been raised`,
      }),
    ];
  if (!limit)
    return [
      disruptive(
        `Give container ${container} of ${name} a memory request that covers its use, in ${origin.text}. It has no limit, so its node ran out of memory.`,
      ),
    ];
  // Values that already ask for more have yet to reach the pod, and writing twice its limit could lower them.
  const isRaised = (parseQuantity(origin.release?.spec?.values?.resources?.memory) ?? 0) > limit;
  const patch =
    kind && origin.release && MAIN_CONTAINERS.get(kind) === container && !isRaised
      ? setValues(origin, { resources: { memory: doubled(limit) } })
      : undefined;
  return [
    patch
      ? disruptive(
          `Set resources.memory to ${doubled(limit)} in ${origin.text}. Its pods restart, and count more against the tenant's quota.`,
          patch,
        )
      : disruptive(
          `Raise the memory limit of container ${container} of ${name}${more}, in ${origin.text}. Its pods restart.`,
        ),
  ];
}
