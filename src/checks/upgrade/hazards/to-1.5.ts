import { deviceNames, devicesKept } from '../../../facts/upgrade/host-devices.js';
import { applicationName, applications, every, platformValue } from '../../../facts/upgrade/subjects.js';
import { disruptive } from '../../../remedies/step.js';
import { Namespace } from '../../../resources/kinds/core.js';
import { Node } from '../../../resources/kinds/node.js';
import { KubeVirt } from '../../../resources/kinds/kubevirt.js';
import { SYSTEM_NAMESPACE } from '../../../resources/labels.js';
import { nameOf } from '../../../resources/object.js';
import type { KubeObject } from '../../../resources/object.js';
import { isAtLeast, parseVersion } from '../../../resources/version.js';
import { PLATFORM_VALUES_NEEDS } from '../../../snapshot/installation.js';
import { need } from '../../../snapshot/needs.js';
import { count, listOf } from '../../../support/words.js';
import { hazard } from '../../hazard.js';

const GPU_OPERATOR = 'cozystack.gpu-operator';
const FLUX_FLOOR = '1.33';
const RAISE_KUBERNETES = `Upgrade Kubernetes on the management cluster to ${FLUX_FLOOR} or later, one minor version at a time.`;

// Stands for the cluster, which has no object of its own.
const CLUSTER: KubeObject = { apiVersion: 'v1', kind: Namespace.kind, metadata: { name: SYSTEM_NAMESPACE } };

function isTooOldForFlux(text: string | undefined): boolean {
  const version = parseVersion(text);
  return version !== undefined && !isAtLeast(version, FLUX_FLOOR);
}

export const TO_1_5 = [
  hazard({
    id: 'upgrade-kubernetes-too-old',
    title: 'Kubernetes is too old for Flux 2.8',
    steps: ['1.5.0'],
    severity: 'critical',
    detects: "the management cluster runs Kubernetes below 1.33, by the API server's version or else its kubelets'.",
    consequence: 'Cozystack 1.5 brings Flux 2.8, which needs Kubernetes 1.33 or later.',
    lookAlikes: 'Old kubelets under a new enough API server are only a warning.',
    first: RAISE_KUBERNETES,
    never: 'Do not upgrade Cozystack first: Flux applies everything else.',
    on: { examines: [need(Node)], list: () => [CLUSTER] },
    find(_cluster, context) {
      const server = context.snapshot.origin.kubernetesVersion;
      const nodes = context.snapshot.all(Node);
      const old = nodes.filter((node) => isTooOldForFlux(node.status?.nodeInfo?.kubeletVersion));
      if (!server && nodes.length === 0) context.note('The Kubernetes version is unknown; Cozystack 1.5 needs 1.33.');
      const version = isTooOldForFlux(server) ? server : old[0]?.status?.nodeInfo?.kubeletVersion;
      if (!version) return undefined;
      const isServerFit = server !== undefined && !isTooOldForFlux(server);
      return {
        resource: old[0],
        severity: isServerFit ? 'warning' : 'critical',
        summary: `${isServerFit ? 'Kubelets run' : 'The cluster runs'} Kubernetes ${version}, and Cozystack 1.5 needs ${FLUX_FLOOR} or later.`,
        evidence: [
          server && `The API server reports ${server}.`,
          old.length > 0 &&
            `${count(old.length, 'node')} below ${FLUX_FLOOR}: ${listOf(old.map(({ metadata }) => metadata.name))}.`,
        ],
        remedy: [disruptive(RAISE_KUBERNETES)],
      };
    },
  }),
  hazard({
    id: 'upgrade-host-devices-overwritten',
    title: "KubeVirt's host devices will be overwritten",
    steps: ['1.5.0'],
    severity: 'warning',
    detects:
      "the GPU operator is enabled, and KubeVirt's permittedHostDevices has entries that the platform will not write.",
    consequence:
      'From 1.5 the platform writes that list: its defaults for common NVIDIA cards, plus gpu.permittedHostDevices. A VM that asks for any other device cannot start.',
    lookAlikes:
      'Without cozystack.gpu-operator in bundles.enabledPackages the list is left alone. Cards that the defaults hold under the same name are a notice, unless gpu.replaceDefaults or the vgpu variant turns the defaults off.',
    first:
      'Copy the entries to gpu.permittedHostDevices in the values of Package cozystack.cozystack-platform. Mediated devices also need bundles.iaas.gpuOperatorVariant: vgpu, and USB devices cannot be carried over.',
    risk: 'disruptive',
    never: 'Do not edit the KubeVirt object afterwards: the next reconcile undoes it.',
    on: every(KubeVirt),
    requires: PLATFORM_VALUES_NEEDS,
    find(kubevirt, { snapshot }) {
      const bundles = platformValue(snapshot, (values) => values.bundles);
      if (!bundles?.enabledPackages?.includes(GPU_OPERATOR) || bundles.disabledPackages?.includes(GPU_OPERATOR))
        return undefined;
      const { listed, byDefault } = devicesKept(snapshot);
      const permitted = deviceNames(kubevirt.spec?.configuration?.permittedHostDevices);
      const unlisted = permitted.filter((name) => !listed.includes(name));
      const lost = unlisted.filter((name) => !byDefault.includes(name));
      if (lost.length > 0) {
        return {
          summary: `${nameOf(kubevirt)} permits ${count(lost.length, 'host device')} that 1.5 will drop when it overwrites the list.`,
          evidence: [`Not written from gpu.permittedHostDevices or the defaults: ${listOf(lost, 10)}.`],
        };
      }
      return (
        unlisted.length > 0 && {
          severity: 'info',
          summary: `1.5 overwrites the host devices of ${nameOf(kubevirt)}, but its defaults hold all that the values lack.`,
          evidence: [`Not in gpu.permittedHostDevices: ${listOf(unlisted, 10)}.`],
        }
      );
    },
  }),
  hazard({
    id: 'upgrade-external-tls-on',
    title: 'External Kafka, NATS and Qdrant turn TLS on',
    steps: ['1.5.0'],
    severity: 'warning',
    detects: 'a Kafka, NATS or Qdrant has external: true and leaves tls.enabled unset.',
    consequence: 'From 1.5 an unset tls.enabled follows external. Clients must speak TLS and trust a self-signed CA.',
    lookAlikes: 'Internal instances, and those that set tls.enabled either way, do not change.',
    first: "Prepare the clients for TLS and give them the CA, or set tls.enabled: false in the application's values.",
    risk: 'disruptive',
    never: 'Do not turn off certificate verification in clients instead of giving them the CA.',
    on: applications('Kafka', 'NATS', 'Qdrant'),
    find: (release) =>
      release.spec?.values?.external &&
      release.spec.values.tls?.enabled === undefined && {
        summary: `${applicationName(release)} is external with tls.enabled unset, so 1.5 turns TLS on for its clients.`,
      },
  }),
  hazard({
    id: 'upgrade-seaweedfs-unsafe-target',
    title: 'Cozystack 1.5.0 to 1.5.3 damage SeaweedFS',
    steps: ['1.5.0'],
    severity: 'critical',
    detects: 'a SeaweedFS exists and the target is 1.5.0 to 1.5.3.',
    consequence:
      'These releases start a second, empty set of SeaweedFS workloads beside the first, and may prune the metadata database.',
    lookAlikes: 'An upgrade straight to 1.5.4 or later adopts the running workloads.',
    first: 'Upgrade Cozystack straight to 1.5.4 or later.',
    never: 'Do not pass through 1.5.0 to 1.5.3, even briefly.',
    on: applications('SeaweedFS'),
    find: (release, { upgradeTo }) =>
      upgradeTo &&
      !isAtLeast(upgradeTo, '1.5.4') && {
        summary: `Cozystack ${upgradeTo.text} duplicates the workloads of ${applicationName(release)} and may delete its metadata.`,
      },
  }),
];
