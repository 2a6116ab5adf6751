import { valuesOriginOf } from '../../facts/releases/values-origin.js';
import { classOf } from '../../facts/storage/claims.js';
import { GIB } from '../../resources/bytes.js';
import type { PersistentVolumeClaim } from '../../resources/kinds/storage.js';
import { pathOf } from '../../resources/object.js';
import { parseQuantity } from '../../resources/quantity.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { present } from '../../support/collections.js';
import { mergePatch } from '../changes.js';
import { setValues } from '../releases/values.js';
import { disruptive, step } from '../step.js';
import type { Step } from '../step.js';
import { untilField } from '../waits.js';

const GROWTH = 1.5;
/** Their `size` is that of all their claims, and their operators take a change of it. */
const SIZED_BY_OPERATOR = /^(Postgres|MariaDB|RabbitMQ)$/;

/** It is sized from what the volume has, so that a second run does not grow it again. */
export function growSteps(snapshot: Snapshot, claim: PersistentVolumeClaim, onlyIf?: string): Step[] {
  const path = pathOf(claim);
  const has = parseQuantity(claim.status?.capacity?.storage);
  const storageClass = classOf(snapshot, claim);
  if (!has || (storageClass && !storageClass.allowVolumeExpansion))
    return [step(`Free space in claim ${path}, or move its data to a larger claim.`)];
  if (has < (parseQuantity(claim.spec?.resources?.requests?.storage) ?? 0))
    return [step(`Let the resize of claim ${path} finish, and free space in it meanwhile.`)];
  const origin = valuesOriginOf(snapshot, claim);
  const size = `${Math.ceil((has * GROWTH) / GIB)}Gi`;
  return [
    disruptive(
      `Grow claim ${path} to ${size}. It cannot be shrunk again.`,
      mergePatch(claim, { spec: { resources: { requests: { storage: size } } } }),
      { onlyIf: present([onlyIf, "its pool and its tenant's quota have that room"]).join(', and ') },
    ),
    step(`Wait until claim ${path} has its new size.`, untilField(claim, '.status.capacity.storage', size, 5)),
    disruptive(
      `Set the size of claim ${path} to ${size} in ${origin.text} too, or a later upgrade may try to shrink it.`,
      SIZED_BY_OPERATOR.test(origin.target?.kind ?? '') && setValues(origin, { size }),
    ),
  ];
}
