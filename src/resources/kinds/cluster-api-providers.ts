import { defineKind } from '../kind.js';

/** The objects from which the Cluster API operator installs Cluster API's controllers. */
export const PROVIDERS = ['CoreProvider', 'BootstrapProvider', 'ControlPlaneProvider', 'InfrastructureProvider'].map(
  (kind) => defineKind({ apiVersion: 'operator.cluster.x-k8s.io/v1alpha2', kind, plural: `${kind.toLowerCase()}s` }),
);
