import { VELERO } from '../../facts/controllers/data-controllers.js';
import { step } from '../../remedies/step.js';
import { broken, HEALTHY, resting, UNKNOWN } from '../../resources/health.js';
import { BackupRepository, BackupStorageLocation } from '../../resources/kinds/velero.js';
import { nameOf } from '../../resources/object.js';
import type { KubeObject } from '../../resources/object.js';
import { need } from '../../snapshot/needs.js';
import { statusCheck } from '../status.js';

const locationOf = (store: KubeObject) =>
  BackupRepository.is(store) && store.spec?.backupStorageLocation
    ? BackupStorageLocation.ref(store.metadata.namespace, store.spec.backupStorageLocation)
    : undefined;

export const backupStoreUnavailable = statusCheck<BackupStorageLocation | BackupRepository>({
  id: 'backup-store-unavailable',
  area: 'cluster',
  title: 'Velero cannot use its backup store',
  explanation: {
    detects: 'A BackupStorageLocation that is Unavailable, or a BackupRepository that is NotReady.',
    why: 'Velero refuses every backup to that store and can restore nothing from it, while its release stays Ready.',
    lookAlikes:
      'A new location whose bucket is still being made, a repository that reconnects after its location has changed, and one whose location was deleted.',
    remedy: 'Correct the endpoint, bucket or credentials that the message names. Velero checks again by itself.',
    never:
      "Do not replace the repository's password, or empty the bucket: the backups that it holds could not be read again.",
  },
  kinds: [BackupStorageLocation, BackupRepository],
  health(store, { snapshot }) {
    const { phase, message } = store.status ?? {};
    if (phase === 'Available' || phase === 'Ready') return HEALTHY;
    if ((phase !== 'Unavailable' && phase !== 'NotReady') || message?.startsWith('re-establish')) return UNKNOWN;
    const location = locationOf(store);
    if (location && snapshot.isMissing(BackupStorageLocation, location.namespace, location.name))
      return resting('its location was deleted');
    return broken(message ?? `its phase is ${phase}`, undefined, { means: 'cannot be used for backups' });
  },
  severity: 'warning',
  grace: '15m',
  controller: VELERO,
  parent: locationOf,
  cure: (store) => [
    step(`Correct what the error of ${nameOf(store)} names: the store's endpoint, bucket, credentials or certificate.`),
  ],
  consults: [need(BackupStorageLocation)],
});
