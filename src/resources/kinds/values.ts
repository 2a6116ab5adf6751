import { flag, freeForm, nullable, number, scalar, text } from '../shape.js';

/** The named facts kept from a Package's or a release's platform values. */
export const PLATFORM_VALUES = {
  networking: { clusterDomain: text, podCIDR: text },
  bundles: { enabledPackages: [text], disabledPackages: [text] },
} as const;

/** The named facts kept from a release's values. Values are free-form, so everything else is dropped. */
export const RELEASE_VALUES = freeForm({
  ...PLATFORM_VALUES,
  version: nullable(scalar),
  replicas: number,
  size: scalar,
  storage: scalar,
  storageClass: text,
  resourcesPreset: text,
  resources: { cpu: scalar, memory: scalar, sockets: scalar },
  external: flag,
  runStrategy: text,
  instanceType: text,
  instanceProfile: text,
  disks: [{ name: text, hotpluggable: flag }],
  source: { image: { name: text } },
  cluster: { version: scalar },
  etcd: flag,
  ingress: flag,
});
