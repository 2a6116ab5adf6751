import type { ServiceFault } from '../../facts/network/service-faults.js';
import type { DeadPort } from '../../facts/network/service-ports.js';
import { missesOf } from '../../facts/network/service-selection.js';
import { valuesOriginOf } from '../../facts/releases/values-origin.js';
import { workloadOf } from '../../facts/pods/workloads.js';
import type { Service } from '../../resources/kinds/network.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { nameOf } from '../../resources/object.js';
import type { StringMap } from '../../resources/shape.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Maybe } from '../../support/collections.js';
import { jsonPatch, mergePatch } from '../changes.js';
import { startSteps } from '../cluster/backend.js';
import type { Operation } from '../operation.js';
import { list, showLog } from '../reads.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { untilResolved } from '../waits.js';

/** What the Service was meant for is a guess, which a person confirms. */
const mend = (service: Service, what: string, change: Operation, onlyIf: string, snapshot: Snapshot): Step[] => [
  disruptive(
    `${what} Make the same change in ${valuesOriginOf(snapshot, service).text}, or the fault comes back.`,
    change,
    { onlyIf },
  ),
  step(`Wait until ${nameOf(service)} leads to its pods.`, untilResolved(2)),
];

function selectorSteps(service: Service, selector: StringMap, pod: Pod | undefined, snapshot: Snapshot): Step[] {
  const compare = step(
    `Compare the selector of ${nameOf(service)} with the labels of the pods, and correct it or restore its workload in ${valuesOriginOf(snapshot, service).text}.`,
    list('pods', service.metadata.namespace)`--show-labels`,
  );
  const misses = pod ? missesOf(selector, pod) : [];
  // Dropping a label would widen the selector to pods that were never meant.
  if (!pod || misses.some(({ actual }) => actual === undefined)) return [compare];
  const { owner } = workloadOf(snapshot, pod);
  return mend(
    service,
    `Give ${nameOf(service)} the labels of the pods of ${nameOf(owner)} as its selector.`,
    mergePatch(service, { spec: { selector: Object.fromEntries(misses.map(({ key, actual }) => [key, actual])) } }),
    `${nameOf(service)} is meant for ${nameOf(owner)}`,
    snapshot,
  );
}

function portSteps(service: Service, { index, port, wrong, meant }: DeadPort, snapshot: Snapshot): Step[] {
  const which = `port ${port.port} of ${nameOf(service)}`;
  if (!meant)
    return [
      step(`Set the targetPort of ${which} to a port of its pods, in ${valuesOriginOf(snapshot, service).text}.`),
    ];
  const value = wrong === 'protocol' ? meant.protocol : meant.number;
  const path = `/spec/ports/${index}`;
  return mend(
    service,
    `Set the ${wrong} of ${which} to ${value}.`,
    jsonPatch(service, [
      { op: 'test', path: `${path}/port`, value: port.port },
      { op: 'add', path: `${path}/${wrong}`, value },
    ]),
    `its pods listen on ${meant.number}/${meant.protocol}, as they declare`,
    snapshot,
  );
}

export function serviceSteps(service: Service, fault: ServiceFault, snapshot: Snapshot): Maybe<Step>[] {
  switch (fault.is) {
    case 'selector':
      return selectorSteps(service, fault.selector, fault.intended, snapshot);
    case 'ports':
      return portSteps(service, fault.dead[0], snapshot);
    case 'stopped':
      return startSteps(fault.workload);
    case 'leaderless':
      return [
        fault.members[0] &&
          step(`Read what ${nameOf(fault.members[0])} says about its role.`, showLog(fault.members[0])),
        step(
          `Repair the operator or the election that sets label ${fault.key} on the pods of ${nameOf(service)}. Do not set it by hand: writes would go to a replica.`,
        ),
      ];
    case 'endpoints':
      return [
        step(
          `See whether kube-controller-manager, which writes the endpoints of ${nameOf(service)}, runs and holds its lease.`,
          list('leases', 'kube-system')`kube-controller-manager -o yaml`,
        ),
      ];
  }
}
