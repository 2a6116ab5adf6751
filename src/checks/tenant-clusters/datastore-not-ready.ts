import { KAMAJI } from '../../facts/controllers/data-controllers.js';
import { controlPlanesOn } from '../../facts/tenant-clusters/tenant-cluster.js';
import { list } from '../../remedies/reads.js';
import { step } from '../../remedies/step.js';
import { byCondition, patientWhileNew } from '../../resources/health.js';
import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { DataStore, TenantControlPlane } from '../../resources/kinds/tenant-clusters.js';
import { need } from '../../snapshot/needs.js';
import { findingsOn } from '../../verdicts/verdict.js';
import { statusCheck } from '../status.js';

export const datastoreNotReady = statusCheck({
  id: 'datastore-not-ready',
  area: 'cluster',
  title: "Kamaji rejects a tenant's DataStore",
  explanation: {
    detects: "A DataStore that fails Kamaji's validation, as when a Secret with etcd's certificates is missing.",
    why: 'Kamaji creates and changes no control plane on that etcd. Those that run keep running.',
    lookAlikes: 'A new etcd whose certificates are still being issued.',
    remedy: "Repair the Certificate behind the Secret that the message names, in etcd's namespace.",
    never: "Do not delete the DataStore or etcd's CA: a new CA locks every control plane out.",
  },
  kinds: [DataStore],
  health: (store) => patientWhileNew(store, byCondition(store, 'kamaji.clastix.io/DataStoreValidation')),
  severity: 'warning',
  working: '15m',
  controller: KAMAJI,
  cure: ({ metadata: { name } }) => [
    step(`See which of etcd's Certificates in ${name} is not ready.`, list('certificates.cert-manager.io', name)``),
  ],
  adds({ metadata: { name } }, _, { snapshot }) {
    const planes = controlPlanesOn(snapshot, name);
    return {
      hurts: planes,
      causes: [findingsOn(HelmRelease.ref(name, 'etcd'))],
      symptoms: planes.map((plane) => findingsOn(plane, 'cluster-control-plane-down')),
    };
  },
  consults: [need(TenantControlPlane)],
});
