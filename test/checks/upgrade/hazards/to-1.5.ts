import { Node } from '../../../../src/resources/kinds/node.js';
import { KubeVirt } from '../../../../src/resources/kinds/kubevirt.js';
import { object } from '../../../support/builders/object.js';
import { app, platform } from '../example.js';
import type { Examples } from '../example.js';

const upgrade: [string, string] = ['1.4.5', '1.5.2'];
const node = (name, kubeletVersion) => object(Node, name, { status: { nodeInfo: { kubeletVersion } } });

const permittedHostDevices = { pciHostDevices: [{ pciVendorSelector: '1002:740F', resourceName: 'amd.com/MI210' }] };
const permitting = (permittedHostDevices) =>
  object(KubeVirt, 'cozy-kubevirt/kubevirt', { spec: { configuration: { permittedHostDevices } } });
const kubevirt = permitting(permittedHostDevices);
const a10 = (resourceName = 'nvidia.com/GA102GL_A10', ...more) =>
  permitting({ pciHostDevices: [{ pciVendorSelector: '10de:2236', resourceName }, ...more] });
const mediated = { mediatedDevices: [{ mdevNameSelector: 'GRID T4-1Q', resourceName: 'nvidia.com/T4-1Q' }] };
const usb = { usb: [{ resourceName: 'kubevirt.io/dongle' }] };
const bundles = { enabledPackages: ['cozystack.gpu-operator'] };
const vgpu = { ...bundles, iaas: { gpuOperatorVariant: 'vgpu' } };

export const TO_1_5: Examples = {
  'upgrade-kubernetes-too-old': {
    upgrade,
    quiet: [[node('a', 'v1.33.0'), node('b', 'v1.34.1')]],
    found: [[[node('a', 'v1.33.0'), node('b', 'v1.32.4')], /^critical.*v1\.32\.4.*1 node below 1\.33: b\./]],
  },
  'upgrade-host-devices-overwritten': {
    upgrade,
    quiet: [
      [kubevirt, platform()],
      [permitting(mediated), platform({ bundles: vgpu, gpu: { permittedHostDevices: mediated } })],
      [kubevirt, platform({ bundles, gpu: { permittedHostDevices } })],
      [kubevirt, platform({ bundles: { ...bundles, disabledPackages: bundles.enabledPackages } })],
    ],
    found: [
      [[kubevirt, platform({ bundles })], /^warning.*amd\.com\/MI210/],
      [[a10(), platform({ bundles })], /^info.*GA102GL_A10/],
      [[a10('nvidia.com/A10'), platform({ bundles })], /^warning/],
      [[a10(undefined, ...permittedHostDevices.pciHostDevices), platform({ bundles })], /^warning.*MI210/],
      [[a10(), platform({ bundles, gpu: { replaceDefaults: true } })], /^warning/],
      [[a10(), platform({ bundles: vgpu })], /^warning.*GA102GL_A10/],
      [
        [a10(undefined, ...permittedHostDevices.pciHostDevices), platform({ bundles, gpu: { permittedHostDevices } })],
        /^info/,
      ],
      [[permitting(mediated), platform({ bundles, gpu: { permittedHostDevices: mediated } })], /^warning.*T4-1Q/],
      [[permitting(usb), platform({ bundles, gpu: { permittedHostDevices: usb } })], /^warning.*dongle/],
    ],
  },
  'upgrade-external-tls-on': {
    upgrade,
    quiet: [[app('Kafka'), app('NATS', { external: true, tls: { enabled: false } }), app('Redis', { external: true })]],
    found: [
      [[app('Kafka', { external: true })], /^warning: Kafka tenant-a\/main/],
      [[app('Qdrant', { external: true, tls: { enabled: null } })], /^warning: Qdrant/],
    ],
  },
  'upgrade-seaweedfs-unsafe-target': {
    upgrade,
    quiet: [[app('Bucket')]],
    found: [[[app('SeaweedFS')], /^critical.*1\.5\.2.*straight to 1\.5\.4/]],
  },
};
