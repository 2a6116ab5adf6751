import type { KubeObject } from '../../resources/object.js';
import type { Maybe } from '../../support/collections.js';
import { restart } from '../changes.js';
import { describe, showLog } from '../reads.js';
import { step } from '../step.js';
import type { Step } from '../step.js';
import { untilCondition, untilRolledOut } from '../waits.js';
import { linstor, LINSTOR_CONTROLLER, LIST_FAULTY, satelliteOn } from './linstor.js';

const LIST_REPORTS = step("List LINSTOR's error reports.", linstor('error-reports', 'list'));

export const controllerSteps = (cluster: KubeObject, hasOldCertificate: boolean): Step[] =>
  hasOldCertificate
    ? [
        step('Restart the LINSTOR controller, so that it loads its renewed certificate.', restart(LINSTOR_CONTROLLER)),
        step('Wait until the LINSTOR controller answers.', untilCondition(cluster, 'Available', 5)),
      ]
    : [
        step(
          "Read the LINSTOR controller's log before any restart: one in the middle of an operation can corrupt its database.",
          showLog(LINSTOR_CONTROLLER, { tail: 100 }),
        ),
        step(`Read what the operator says of LinstorCluster ${cluster.metadata.name}.`, describe(cluster)),
      ];

export function satelliteSteps(
  satellite: KubeObject,
  { isNodeUp, hasOldCertificate }: { isNodeUp: boolean; hasOldCertificate: boolean },
): Maybe<Step>[] {
  const node = satellite.metadata.name;
  const cure = [
    step(
      `Restart the LINSTOR satellite on ${node}${hasOldCertificate ? ', so that it loads its renewed certificate' : ''}.`,
      restart(satelliteOn(node)),
      { onlyIf: !hasOldCertificate && 'the controller runs, and no other satellite is restarting' },
    ),
    step(`Wait until the new satellite pod on ${node} runs.`, untilRolledOut(satelliteOn(node))),
    step(
      `Wait until the satellite on ${node} is online, before you touch another.`,
      untilCondition(satellite, 'Available', 5),
    ),
  ];
  if (isNodeUp && hasOldCertificate) return cure;
  return [
    step(`See how the LINSTOR controller lists node ${node}.`, linstor('node', 'list')),
    isNodeUp &&
      step(`Read the log of the satellite on ${node}.`, showLog(satelliteOn(node), { container: 'linstor-satellite' })),
    step('See which DRBD replicas are affected.', LIST_FAULTY),
    LIST_REPORTS,
    ...(isNodeUp ? cure : []),
  ];
}

export const poolSetupSteps = ({ metadata: { name: node } }: KubeObject): Step[] => [
  step(`See which storage pool of node ${node} fails.`, linstor('storage-pool', 'list')),
  LIST_REPORTS,
  step(
    `Bring back the zpool or volume group behind that pool on ${node}, or correct the pool in its LinstorSatelliteConfiguration. Do not create it anew over disks that hold data.`,
  ),
];
