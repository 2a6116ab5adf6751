// Annotations whose values are written by known controllers and hold no credential.
const READABLE_PREFIXES = new Set([
  'cozystack.io/',
  'release.cozystack.io/',
  'vm-disk.cozystack.io/',
  'flux-plunger.cozystack.io/',
  'meta.helm.sh/',
  'helm.sh/',
  'helm.toolkit.fluxcd.io/',
  'reconcile.fluxcd.io/',
  'source.extensions.fluxcd.io/',
  'kubevirt.io/',
  'cdi.kubevirt.io/',
  'ovn.kubernetes.io/',
  'volume.kubernetes.io/',
  'pv.kubernetes.io/',
  'storageclass.kubernetes.io/',
  'ingressclass.kubernetes.io/',
  'deployment.kubernetes.io/',
  'endpoints.kubernetes.io/',
  'cluster.x-k8s.io/',
  'cert-manager.io/',
  'strimzi.io/',
  'metallb.io/',
  'metallb.universe.tf/',
]);
const READABLE_KEYS = new Set([
  'kubectl.kubernetes.io/restartedAt',
  'kubernetes.io/ingress.class',
  'cnpg.io/hibernation',
  'cnpg.io/fencedInstances',
  'cnpg.io/reconciliationLoop',
  'alpha.cnpg.io/unrecoverable',
  'kubectl.kubernetes.io/default-container',
  'batch.kubernetes.io/cronjob-scheduled-timestamp',
  'securityconfig/checksum',
]);
// They sit under a readable prefix, and carry request headers or a client's token.
const SENSITIVE = /token|secret|password|header/i;

export const isReadableAnnotation = (key: string): boolean =>
  key.startsWith('release.cozystack.io/') ||
  READABLE_KEYS.has(key) ||
  (READABLE_PREFIXES.has(key.slice(0, key.indexOf('/') + 1)) && !SENSITIVE.test(key));

/** Holds the whole spec again. On an application's release the key has a prefix. */
export const isLastApplied = (key: string): boolean => key.endsWith('kubectl.kubernetes.io/last-applied-configuration');

/** CDI copies a disk's URL to its claim. */
export const IMPORT_ENDPOINT = 'cdi.kubevirt.io/storage.import.endpoint';
