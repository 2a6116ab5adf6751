import { valuesOriginOf } from '../../facts/releases/values-origin.js';
import { belongsToDisk, isLinstorClaim } from '../../facts/storage/claims.js';
import type { PendingClaim } from '../../facts/storage/pending-claims.js';
import type { Difference, NearMiss } from '../../facts/storage/volume-match.js';
import type { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { StorageClass } from '../../resources/kinds/storage.js';
import { annotationOf, nameOf, pathOf } from '../../resources/object.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import type { Maybe } from '../../support/collections.js';
import { annotate, deleteObject, mergePatch } from '../changes.js';
import { describe, list, showLog } from '../reads.js';
import { destructive, disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { untilField } from '../waits.js';
import { CSI_CONTROLLER, linstor } from './linstor.js';

const IS_DEFAULT = 'storageclass.kubernetes.io/is-default-class';
const LIST_CLASSES = list('storageclasses')``;

export const addCapacity = (className: string | undefined, isLinstor: boolean): Step[] => [
  step(
    `See which pools behind storage class ${className} are full or offline, and add capacity. Provisioning is retried.`,
    isLinstor && linstor('storage-pool', 'list'),
  ),
];

export const createClass = (className: string | undefined): Step[] => [
  step(`Compare the name ${className} with the storage classes that exist.`, LIST_CLASSES),
  step(
    `Create storage class ${className}, which serves its claims as they are, or name another class where they are defined and make them anew.`,
  ),
];

export const lostClaimSteps = (claim: PersistentVolumeClaim): Step[] => [
  step(`Keep claim ${pathOf(claim)}, and find out whether the storage system still holds its data.`, describe(claim)),
];

const untilBound = (claim: PersistentVolumeClaim) =>
  step(`Wait until claim ${pathOf(claim)} is Bound.`, untilField(claim, '.status.phase', 'Bound', 2));

/** What a claim asks for cannot be changed while it is Pending. A disk would only make the same claim again. */
const makeAnew = (snapshot: Snapshot, claim: PersistentVolumeClaim): Step =>
  belongsToDisk(snapshot, claim)
    ? disruptive(`Make the disk behind claim ${pathOf(claim)} anew, since its class cannot be changed.`, undefined, {
        onlyIf: 'the claim is still Pending, and so holds no data',
      })
    : step(
        `Delete claim ${pathOf(claim)} and have it made anew, since what it asks for cannot be changed.`,
        deleteObject(claim),
        {
          onlyIf: 'you corrected the request, and the claim is still Pending, and so holds no data',
        },
      );

const REQUESTS: Partial<Record<Difference['type'], string>> = {
  class: 'storageClassName',
  access: 'accessModes',
  mode: 'volumeMode',
  capacity: 'size',
  selector: 'selector',
};

/** A Pending claim that names no class takes the default as soon as there is one. */
function makeDefault(snapshot: Snapshot, claim: PersistentVolumeClaim): Step[] {
  const classes = snapshot.all(StorageClass);
  const hasDefault = classes.some((one) => annotationOf(one, IS_DEFAULT) === 'true');
  const choice = classes.length === 1 ? classes[0] : classes.find(({ metadata }) => metadata.name === 'replicated');
  if (claim.spec?.storageClassName !== undefined || claim.spec?.volumeName || hasDefault || !choice) return [];
  return [
    disruptive(
      `Make ${nameOf(choice)} the default: claim ${pathOf(claim)} names no class, and the cluster has no default.`,
      annotate(choice, { [IS_DEFAULT]: 'true' }),
      { onlyIf: `every claim that names no class should get ${choice.metadata.name}` },
    ),
    untilBound(claim),
  ];
}

function matchSteps(snapshot: Snapshot, claim: PersistentVolumeClaim, nearest: NearMiss | undefined): Step[] {
  const path = pathOf(claim);
  const settings = valuesOriginOf(snapshot, claim).text;
  const { volume, differences = [] } = nearest ?? {};
  if (volume && differences.every(({ type }) => type === 'released')) {
    const { namespace, name, uid } = claim.metadata;
    return [
      destructive(
        `Hand volume ${volume.metadata.name} to claim ${path}, with the data that it holds.`,
        mergePatch(volume, { spec: { claimRef: { namespace, name, uid: uid ?? null, resourceVersion: null } } }),
        { onlyIf: `claim ${path} may read and overwrite the data of the deleted claim` },
      ),
      untilBound(claim),
    ];
  }
  const byDefault = volume ? [] : makeDefault(snapshot, claim);
  if (byDefault.length > 0) return byDefault;
  const fields = differences.map(({ type }) => REQUESTS[type]);
  const change =
    volume && fields.every(Boolean)
      ? `make its ${fields.join(' and ')} fit volume ${volume.metadata.name}`
      : 'give it a storage class that provisions volumes';
  return [
    step(
      `Compare claim ${path} with the volumes and storage classes that exist.`,
      list('persistentvolumes,storageclasses')``,
    ),
    disruptive(`Create a volume that fits claim ${path}, or ${change} in ${settings}.`),
    makeAnew(snapshot, claim),
  ];
}

export function pendingClaimSteps(snapshot: Snapshot, { claim, obstacle, nearest }: PendingClaim): Maybe<Step>[] {
  const path = pathOf(claim);
  const className = claim.spec?.storageClassName;
  const settings = valuesOriginOf(snapshot, claim).text;
  const isLinstor = isLinstorClaim(snapshot, claim);
  switch (obstacle) {
    case 'static':
      return matchSteps(snapshot, claim, nearest);
    case 'sharing':
      return [
        step(`Choose a replicated storage class for claim ${path} in ${settings}.`, LIST_CLASSES),
        makeAnew(snapshot, claim),
      ];
    case 'class':
      return [
        step(
          `Create storage class ${className}, or choose one that exists for claim ${path} in ${settings}.`,
          LIST_CLASSES,
        ),
        makeAnew(snapshot, claim),
      ];
    case 'capacity':
      return [
        ...addCapacity(className, isLinstor),
        disruptive(`Give claim ${path} a smaller size or a class with fewer replicas in ${settings}.`, undefined, {
          onlyIf: 'no capacity can be added',
        }),
      ];
    case 'error':
    case 'silence':
      return [
        step(`Read the events of claim ${path}.`, describe(claim)),
        isLinstor && step("Read the log of LINSTOR's provisioner.", showLog(CSI_CONTROLLER)),
      ];
  }
}
