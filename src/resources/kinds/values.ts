import { isRecord } from '../../support/collections.js';
import { flag, freeForm, mapOf, nullable, number, reduced, scalar, text } from '../shape.js';

/** What KubeVirt may pass through to a VM. */
export const HOST_DEVICES = {
  pciHostDevices: [{ pciVendorSelector: text, resourceName: text }],
  mediatedDevices: [{ mdevNameSelector: text, resourceName: text }],
  usb: [{ resourceName: text }],
} as const;

// The chart takes these spellings for yes, in any case, and all others for no.
const asAffirmative = (raw: unknown) =>
  typeof raw === 'string' || typeof raw === 'number' ? /^(1|true|yes)$/i.test(String(raw)) : raw;

/** The named facts kept from a Package's or a release's platform values. */
export const PLATFORM_VALUES = {
  networking: { clusterDomain: text, podCIDR: text },
  bundles: {
    system: { enabled: flag, variant: text },
    iaas: { gpuOperatorVariant: text },
    enabledPackages: [text],
    disabledPackages: [text],
  },
  backupStorage: { provisionBucket: flag },
  resources: { cpuAllocationRatio: scalar },
  gpu: { permittedHostDevices: HOST_DEVICES, replaceDefaults: flag },
  migrations: { etcdAdoptSkipBackup: reduced(asAffirmative, flag) },
} as const;

function whetherAnyPasswordIsSet(users: unknown): unknown {
  if (!isRecord(users)) return undefined;
  const isSet = users.passwordSet === true || Object.values(users).some((user) => isRecord(user) && user.password);
  return isSet ? { passwordSet: true } : undefined;
}

export const ADMISSION_PLUGINS_FLAG = '--enable-admission-plugins';

const whetherPluginsAreNamed = (words: unknown) =>
  Array.isArray(words) &&
  words.some((word) => typeof word === 'string' && word.split('=')[0] === ADMISSION_PLUGINS_FLAG)
    ? [ADMISSION_PLUGINS_FLAG]
    : undefined;

const IMAGE_KEYS = new Set(['opensearch', 'kubectl', 'waitForKubeconfig', 'talosCsrSigner']);

/** Under any other key there may be a pull credential, so only the fact that it is set is kept. */
function imageOverrides(images: unknown): unknown {
  if (!isRecord(images)) return undefined;
  const set = Object.entries(images).filter(([, image]) => typeof image === 'string' && image !== '');
  return Object.fromEntries(set.map(([key, image]) => [key, IMAGE_KEYS.has(key) ? image : 'set']));
}

/** The named facts kept from a release's values. Values are free-form, so everything else is dropped. */
export const RELEASE_VALUES = freeForm({
  ...PLATFORM_VALUES,
  version: nullable(scalar),
  replicas: number,
  size: scalar,
  storage: scalar,
  storageClass: text,
  resourcesPreset: text,
  resources: { ...PLATFORM_VALUES.resources, cpu: scalar, memory: scalar, sockets: scalar },
  external: flag,
  runStrategy: text,
  instanceType: text,
  instanceProfile: text,
  disks: [{ name: text, hotpluggable: flag }],
  source: { image: { name: text } },
  cluster: { version: scalar },
  etcd: flag,
  ingress: flag,
  tls: { enabled: flag, required: flag, issuer: text },
  backup: { enabled: flag },
  resourceQuotas: mapOf(scalar),
  images: reduced(imageOverrides, mapOf(text)),
  nodeGroups: mapOf({}),
  addons: { fluxcd: { enabled: flag } },
  controlPlane: { apiServer: { extraArgs: reduced(whetherPluginsAreNamed, [text]) } },
  users: reduced(whetherAnyPasswordIsSet, { passwordSet: flag }),
});
