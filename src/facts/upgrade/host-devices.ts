import type { HOST_DEVICES } from '../../resources/kinds/values.js';
import type { Infer } from '../../resources/shape.js';
import type { Snapshot } from '../../snapshot/snapshot.js';
import { platformValue } from './subjects.js';

const NVIDIA_CARDS = {
  '1DB1': 'GV100GL_TESLA_V100_SXM2_16GB',
  '1DB4': 'GV100GL_TESLA_V100_PCIE_16GB',
  '1DB5': 'GV100GL_TESLA_V100_SXM2_32GB',
  '1DF6': 'GV100GL_TESLA_V100S_PCIE_32GB',
  '1EB8': 'TU104GL_TESLA_T4',
  '20B0': 'GA100_A100_SXM4_40GB',
  '20B2': 'GA100_A100_SXM4_80GB',
  '20B5': 'GA100_A100_PCIE_80GB',
  '20B7': 'GA100GL_A30_PCIE',
  '20F1': 'GA100_A100_PCIE_40GB',
  '2235': 'GA102GL_A40',
  '2236': 'GA102GL_A10',
  '2321': 'GH100_H100L_94GB',
  '2330': 'GH100_H100_SXM5_80GB',
  '2331': 'GH100_H100_PCIE',
  '2335': 'GH100_H200_SXM_141GB',
  '26B5': 'AD102GL_L40',
  '26B9': 'AD102GL_L40S',
  '27B8': 'AD104GL_L4',
};

/** The cards that the platform permits by itself from 1.5, under the names that NVIDIA's device plugin gives them. */
const DEFAULT_GPUS = Object.entries(NVIDIA_CARDS).map(([device, name]) => ({
  pciVendorSelector: `10DE:${device}`,
  resourceName: `nvidia.com/${name}`,
}));

export const deviceNames = ({
  pciHostDevices = [],
  mediatedDevices = [],
  usb = [],
}: Infer<typeof HOST_DEVICES> = {}) => [
  ...pciHostDevices.map((device) => `${device.resourceName} (${device.pciVendorSelector?.toUpperCase()})`),
  ...mediatedDevices.map((device) => `${device.resourceName} (${device.mdevNameSelector})`),
  ...usb.map((device) => `${device.resourceName} (USB)`),
];

/** The devices that the platform's chart permits from 1.5. It renders mediated ones only for vGPU, and USB ones never. */
export function devicesKept(snapshot: Snapshot): { listed: string[]; byDefault: string[] } {
  const { permittedHostDevices: devices, replaceDefaults } = platformValue(snapshot, ({ gpu }) => gpu) ?? {};
  const isVgpu = platformValue(snapshot, ({ bundles }) => bundles?.iaas?.gpuOperatorVariant) === 'vgpu';
  return {
    listed: deviceNames({
      pciHostDevices: devices?.pciHostDevices,
      mediatedDevices: isVgpu ? devices?.mediatedDevices : [],
    }),
    byDefault: isVgpu || replaceDefaults ? [] : deviceNames({ pciHostDevices: DEFAULT_GPUS }),
  };
}
