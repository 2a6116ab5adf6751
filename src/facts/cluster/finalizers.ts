import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { TenantControlPlane } from '../../resources/kinds/tenant-clusters.js';
import type { KubeObject, ObjectRef } from '../../resources/object.js';

export const KAMAJI = /^finalizer\.kamaji\.clastix\.io/;

/** Kubernetes' own finalizers end by themselves once what they guard is gone. */
export const isBuiltInFinalizer = (finalizer: string): boolean =>
  /^(foregroundDeletion|orphan|kubernetes)$|(^|\.)(kubernetes|k8s)\.io\//.test(finalizer);

/** The control plane of the tenant cluster that an add-on release installs into. */
export function controlPlaneOf(release: KubeObject): ObjectRef | undefined {
  const secret = HelmRelease.is(release) ? release.spec?.kubeConfig?.secretRef?.name : undefined;
  return secret
    ? TenantControlPlane.ref(release.metadata.namespace, secret.replace(/(-admin)?-kubeconfig$/, ''))
    : undefined;
}
