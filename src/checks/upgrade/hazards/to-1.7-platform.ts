import { PLATFORM_ORIGIN } from '../../../facts/releases/values-origin.js';
import {
  kubeOvnNetwork,
  NETWORKING_NEEDS,
  NETWORKING_PACKAGE,
  renderedNetworkingVariant,
} from '../../../facts/upgrade/networking.js';
import { every, isKept, named, platformValue } from '../../../facts/upgrade/subjects.js';
import { deleteObject } from '../../../remedies/changes.js';
import { reliefSteps } from '../../../remedies/nodes/recovery.js';
import { setValues } from '../../../remedies/releases/values.js';
import { disruptive } from '../../../remedies/step.js';
import { keepStep } from '../../../remedies/upgrade/keep.js';
import { conditionIf, describeCondition } from '../../../resources/conditions.js';
import { TenantGateway } from '../../../resources/kinds/applications.js';
import { Node } from '../../../resources/kinds/node.js';
import { ApplicationDefinition, Package } from '../../../resources/kinds/cozystack.js';
import { ROUTE_KINDS } from '../../../resources/kinds/gateway-api.js';
import { Pod } from '../../../resources/kinds/workloads.js';
import { isTenantNamespace } from '../../../resources/labels.js';
import { annotationOf, nameOf, pathOf } from '../../../resources/object.js';
import { isFinished, isLauncher } from '../../../resources/pods.js';
import { PLATFORM_PACKAGE } from '../../../snapshot/installation.js';
import { hazard } from '../../hazard.js';

function freeAddressStep(pod: Pod) {
  const name = `pod ${pathOf(pod)}`;
  if (isLauncher(pod))
    return disruptive(`Give the VM of ${name} an address outside the block. A VM keeps its address through a restart.`);
  if (!pod.metadata.ownerReferences?.length)
    return disruptive(`Recreate ${name} from its manifest: no controller would bring it back.`);
  return disruptive(
    `Delete ${name}, then check again: its successor may get such an address too, and a StatefulSet's pod keeps its own.`,
    deleteObject(pod),
  );
}

export const TO_1_7_PLATFORM = [
  hazard({
    id: 'upgrade-pod-network-too-narrow',
    title: 'The pod network is narrower than /20',
    steps: ['1.6.5', '1.7.0'],
    severity: 'critical',
    detects: 'the cluster runs Kube-OVN, and networking.podCIDR is narrower than /20.',
    consequence: 'Cilium now takes the last /21 of the pod network, and the platform refuses to render without room.',
    lookAlikes: 'Variants without Kube-OVN are not affected.',
    first: 'Stay on 1.6.4 or earlier: there is no fix in place. Move to a cluster with a wider pod network.',
    never: 'Do not change networking.podCIDR on a running cluster.',
    on: named(Package, { name: PLATFORM_PACKAGE }),
    requires: NETWORKING_NEEDS,
    find(_platform, { snapshot }) {
      const network = kubeOvnNetwork(snapshot);
      return (
        network?.isWideEnough === false && {
          summary: `networking.podCIDR is ${network.cidr}, and the platform will refuse anything narrower than /20.`,
        }
      );
    },
  }),
  hazard({
    id: 'upgrade-pod-in-reserved-block',
    title: 'A pod holds an address that Cilium will take',
    steps: ['1.6.5', '1.7.0'],
    severity: 'critical',
    detects: 'the cluster runs Kube-OVN, and a pod has an address in the last /21 of networking.podCIDR.',
    consequence: 'The hook that hands this block to Cilium stops while a pod holds one of its addresses.',
    lookAlikes: "Finished pods, pods on the host's network and pods of other subnets do not count.",
    first: 'Recreate those pods, and check again: a new pod may get such an address too. A VM keeps its address.',
    risk: 'disruptive',
    never: 'Do not delete the IP object of a running pod.',
    on: every(Pod),
    requires: NETWORKING_NEEDS,
    together: () => [
      disruptive(
        'Recreate the pods that hold a reserved address (--verbose has a command for each), and check again. A VM keeps its address.',
      ),
    ],
    find(pod, { snapshot }) {
      const network = kubeOvnNetwork(snapshot);
      if (!network?.isWideEnough || !network.isInCiliumBlock(pod.status?.podIP)) return undefined;
      const subnet = annotationOf(pod, 'ovn.kubernetes.io/logical_switch') ?? 'ovn-default';
      if (subnet !== 'ovn-default' || pod.spec?.hostNetwork || isFinished(pod)) return undefined;
      return {
        summary: `Pod ${pathOf(pod)} holds ${pod.status?.podIP}, inside the block ${network.ciliumBlock} that Cilium will take.`,
        detail: pod.status?.podIP,
        remedy: [freeAddressStep(pod)],
      };
    },
  }),
  hazard({
    id: 'upgrade-networking-variant',
    title: 'The networking variant was changed by hand',
    steps: ['1.7.0'],
    severity: 'critical',
    detects: `Package ${NETWORKING_PACKAGE} has another variant than the one that the platform renders.`,
    consequence: 'From 1.7 the platform refuses to render over a different networking variant, so the upgrade stops.',
    lookAlikes: 'A Package listed in bundles.disabledPackages is yours, and the platform leaves it alone.',
    first: `List ${NETWORKING_PACKAGE} in the platform's bundles.disabledPackages.`,
    never: 'Do not set networking.acknowledgeVariantChange: it lets the platform replace the network of the cluster.',
    on: named(Package, { name: NETWORKING_PACKAGE }),
    requires: NETWORKING_NEEDS,
    find(networking, { snapshot }) {
      const rendered = renderedNetworkingVariant(snapshot);
      const variant = networking.spec?.variant ?? 'default';
      if (!rendered || rendered === variant) return undefined;
      const listed = platformValue(snapshot, ({ bundles }) => bundles?.disabledPackages) ?? [];
      const values = { bundles: { disabledPackages: [...listed, NETWORKING_PACKAGE] } };
      return {
        summary: `Package ${NETWORKING_PACKAGE} has variant ${variant}, not the platform's ${rendered}, so 1.7 will not render.`,
        remedy: [
          !isKept(networking) && keepStep(networking),
          disruptive(
            `List ${NETWORKING_PACKAGE} in bundles.disabledPackages, so that the platform leaves it to you. Make the same change in Git.`,
            setValues(PLATFORM_ORIGIN, values),
          ),
        ],
      };
    },
  }),
  hazard({
    id: 'upgrade-node-disk-pressure',
    title: 'A node is short of disk space',
    steps: ['1.7.0'],
    severity: 'warning',
    detects: 'a node reports DiskPressure.',
    consequence: 'The upgrade pulls new images on every node, and a kubelet that is short of space evicts pods.',
    lookAlikes: 'A node can be nearly full without the condition, which the doctor cannot see.',
    first: 'Free disk space on the node.',
    never: "Do not lower the kubelet's eviction thresholds to clear the condition.",
    on: every(Node),
    find(node, { snapshot }) {
      const pressure = conditionIf(node, 'DiskPressure', 'True');
      return (
        pressure && {
          summary: `${nameOf(node)} has DiskPressure, so the upgrade's new images will evict pods.`,
          evidence: [describeCondition(pressure)],
          remedy: reliefSteps(snapshot, node, [pressure]),
        }
      );
    },
  }),
  hazard({
    id: 'upgrade-route-without-hostnames',
    title: "Tenants' routes must name their hostnames",
    steps: ['1.7.0'],
    severity: 'warning',
    detects: "an HTTPRoute, TLSRoute or GRPCRoute in a tenant's namespace has no spec.hostnames.",
    consequence: 'From 1.7 such a route keeps serving, but its next update is refused, a Helm upgrade included.',
    lookAlikes: "Routes outside tenants' namespaces, and the redirect route that a TenantGateway owns, are left out.",
    first: 'Add spec.hostnames to the route, in the chart or manifest that it comes from.',
    never: 'Do not leave out a name that the route serves today: its traffic would stop.',
    on: every(...ROUTE_KINDS),
    find: (route) =>
      isTenantNamespace(route.metadata.namespace) &&
      !route.spec?.hostnames?.length &&
      !route.metadata.ownerReferences?.some(({ kind }) => kind === TenantGateway.kind) && {
        summary: `${nameOf(route)} has no hostnames, so 1.7 refuses its next update.`,
        detail: route.kind,
      },
  }),
  hazard({
    id: 'upgrade-release-prefix',
    title: "A definition's release prefix is not allowed",
    steps: ['1.7.0'],
    severity: 'info',
    detects: "an ApplicationDefinition's release.prefix holds anything but lower-case letters, digits and dashes.",
    consequence: 'From 1.7 such a prefix is rejected when the definition is created again or the prefix is set.',
    lookAlikes: 'The stored definition keeps working while its prefix is unchanged.',
    first: 'Correct the prefix at its source.',
    onlyIf: 'the kind has no applications',
    never: 'Do not change the prefix of a kind that has applications: their releases are found by it.',
    on: every(ApplicationDefinition),
    find(definition) {
      const prefix = String(definition.spec?.release?.prefix ?? '');
      return (
        !/^[a-z0-9-]*$/.test(prefix) && {
          summary: `${nameOf(definition)} has the release prefix "${prefix}", which 1.7 rejects when it is next set.`,
          detail: prefix,
        }
      );
    },
  }),
];
