import { defineKind } from '../kind.js';
import type { ObjectOf } from '../kind.js';
import { status } from '../object.js';
import { LABEL_SELECTOR } from '../selectors.js';
import { flag, number, text } from '../shape.js';

export const IPAddressPool = defineKind({
  apiVersion: 'metallb.io/v1beta1',
  kind: 'IPAddressPool',
  plural: 'ipaddresspools',
  fields: {
    spec: {
      addresses: [text],
      autoAssign: flag,
      serviceAllocation: {
        namespaces: [text],
        namespaceSelectors: [LABEL_SELECTOR],
        serviceSelectors: [LABEL_SELECTOR],
      },
    },
    status: status({ assignedIPv4: number, availableIPv4: number, assignedIPv6: number, availableIPv6: number }),
  },
});
export type IPAddressPool = ObjectOf<typeof IPAddressPool>;

/** What MetalLB's controller, or the speaker of one node, makes of the configuration. */
export const ConfigurationState = defineKind({
  apiVersion: 'metallb.io/v1beta1',
  kind: 'ConfigurationState',
  plural: 'configurationstates',
  fields: { status: status({ result: text, errorSummary: text }) },
});

const advertisement = (kind: string) =>
  defineKind({
    apiVersion: 'metallb.io/v1beta1',
    kind,
    plural: `${kind.toLowerCase()}s`,
    fields: { spec: { ipAddressPools: [text], ipAddressPoolSelectors: [LABEL_SELECTOR] } },
  });

export const L2Advertisement = advertisement('L2Advertisement');
export const BGPAdvertisement = advertisement('BGPAdvertisement');
export type Advertisement = ObjectOf<typeof L2Advertisement>;
