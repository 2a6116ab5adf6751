import { HelmRelease } from '../../resources/kinds/helm-release.js';
import { kubectl, pipeline } from '../../support/shell.js';
import { byHand, mergePatch } from '../changes.js';
import { destructive, disruptive } from '../step.js';
import { valuesOf } from './cures.js';
import type { KnownCause } from './known-cause.js';

const OUT_OF_MEMORY = /OOMKilled|out of memory|killed for memory/i;
const KEYCLOAK_CONFIGURE = HelmRelease.ref('cozy-keycloak', 'keycloak-configure');

export const FIXED_BUGS: readonly KnownCause[] = [
  {
    id: 'velero-crds-not-upgraded',
    signature: /\.velero\.io \S{1,300} is invalid: status\.phase: Unsupported value/,
    about: /\/cozy-velero\/|^\w+\.backups\.cozystack\.io\//,
    example: 'Backup.velero.io "nightly" is invalid: status.phase: Unsupported value: "Queued"',
    meaning:
      'Velero was upgraded and its CRDs were not. The API server refuses the new phases, so no backup can start.',
    fixedIn: ['1.6.2'],
    remedy: () => [
      disruptive(
        'Apply the CRDs that the running Velero was built with. The waiting backups then start.',
        byHand(
          pipeline(
            kubectl`-n cozy-velero exec deploy/velero -c velero -- /velero install --crds-only --dry-run -o yaml`,
            kubectl`apply --server-side --force-conflicts -f -`,
          ),
        ),
      ),
    ],
  },
  {
    id: 'keycloak-teardown-wrong-namespace',
    signature: /"keycloak-configure\\?" is forbidden: .{0,300}in the namespace \\?"cozy-system/,
    about: /\/cozy-keycloak\/keycloak-configure/,
    example:
      'helmreleases.helm.toolkit.fluxcd.io "keycloak-configure" is forbidden: User "teardown" cannot get resource "helmreleases" in the namespace "cozy-system"',
    meaning:
      'The delete hook of keycloak-configure looks for its release in the wrong namespace, where it has no permission, so the release never finishes deleting.',
    fixedIn: ['1.5.4', '1.6.1'],
    remedy: () => [
      destructive(
        "Clear the finalizers of release cozy-keycloak/keycloak-configure, as its hook was meant to. Helm's uninstall is abandoned.",
        mergePatch(KEYCLOAK_CONFIGURE, { metadata: { finalizers: [] } }),
        { onlyIf: 'keycloak-configure is meant to be removed or installed anew' },
      ),
    ],
  },
  {
    id: 'barman-checksum-refused',
    signature: /x-amz-content-sha256 must be UNSIGNED-PAYLOAD/,
    example:
      'An error occurred (InvalidArgument) when calling PutObject: x-amz-content-sha256 must be UNSIGNED-PAYLOAD',
    meaning:
      'barman-cloud adds a checksum to each upload that SeaweedFS, Ceph and some MinIO builds refuse, so no Postgres backup or WAL is stored.',
    fixedIn: ['1.5.4', '1.6.2'],
  },
  {
    id: 'postgres-backup-crd-mismatch',
    signature: /instance manager was restarted during backup/,
    example: 'instance manager was restarted during backup on pod postgres-db-1',
    meaning:
      'Where every backup fails so, the CloudNativePG CRDs are older than the operator. They drop the session id of a backup, and the operator takes that for a restart.',
    fixedIn: ['1.5.4', '1.6.1'],
  },
  {
    id: 'kube-ovn-webhook-keeps-certificate',
    signature: /kube-ovn-webhook.{0,300}certificate has expired/,
    example: 'Post "https://kube-ovn-webhook.cozy-kubeovn.svc:443/mutate-pods": x509: certificate has expired',
    meaning:
      'kube-ovn-webhook reads its certificate only when it starts, so it serves the old one after each renewal until it is restarted.',
    fixedIn: ['1.5.4', '1.6.2'],
  },
  {
    id: 'cert-manager-webhook-on-kubelet-port',
    signature: /certificate is valid for .{1,300}, not cert-manager-webhook\./,
    example: 'x509: certificate is valid for node-1, not cert-manager-webhook.cozy-cert-manager.svc',
    meaning:
      "cert-manager's webhook listens on the kubelet's port, 10250. A call that lands on a node's address is answered by the kubelet.",
    fixedIn: ['1.5.4', '1.6.0'],
  },
  {
    id: 'cainjector-memory-limit',
    signature: OUT_OF_MEMORY,
    about: /\/cozy-cert-manager\/cert-manager-cainjector/,
    example: 'Container cert-manager-cainjector was OOMKilled',
    meaning:
      'cainjector caches every CRD and webhook configuration, which outgrows its 128Mi. No CA bundle is injected while it is down.',
    fixedIn: ['1.5.4', '1.6.0'],
  },
  {
    id: 'kafka-entity-operator-memory',
    signature: OUT_OF_MEMORY,
    about: /\/kafka-[^/]*-entity-operator/,
    example: 'Container topic-operator was OOMKilled',
    meaning:
      "The Kafka chart gives its entity operator no resources, so a tenant's LimitRange holds it to 128Mi. Topics and users are not reconciled.",
    fixedIn: ['1.5.2', '1.6.0'],
  },
  {
    id: 'kamaji-provider-memory',
    signature: OUT_OF_MEMORY,
    about: /\/cozy-cluster-api\/capi-kamaji/,
    example: 'Container controller was OOMKilled',
    meaning: "The limits for Cluster API's Kamaji provider name the wrong container, so it runs with 128Mi.",
    fixedIn: ['1.4.1'],
  },
  {
    id: 'vmi-checksum-out-of-range',
    signature: /format int32 in \S{0,200}checksum/,
    example:
      'Checked value must be of type integer with format int32 in status.volumeStatus[0].containerDiskVolume.checksum',
    meaning:
      "Kubernetes 1.36 refuses a checksum that KubeVirt before 1.8.4 writes to a VM's status, so the VM stays in Scheduled.",
    fixedIn: ['1.5.4', '1.6.0'],
  },
  {
    id: 'kube-rbac-proxy-image-gone',
    signature: /gcr\.io\/kubebuilder\/kube-rbac-proxy/,
    about: /\/cozy-opensearch-operator\//,
    example: 'Failed to pull image "gcr.io/kubebuilder/kube-rbac-proxy:v0.15.0": not found',
    meaning: "The OpenSearch operator's sidecar comes from a registry that was shut down.",
    fixedIn: ['1.4.1'],
  },
  {
    id: 'postgres-parameter-must-be-text',
    signature: /postgresql[./]parameters[./].{1,100}(?:got number, want string|Expected: string, given: integer)/,
    example: "at '/postgresql/parameters/max_connections': got number, want string",
    meaning: "The Postgres chart's schema takes server parameters only as strings.",
    fixedIn: ['1.4.1'],
    remedy: ({ settings }) => [disruptive(`Put the numbers under postgresql.parameters in quotes, in ${settings}.`)],
  },
  {
    id: 'vpn-secret-stray-field',
    signature: /\.foo: field not declared in schema/,
    about: /\/vpn-[^/]*$/,
    example:
      'failed to create typed patch object (tenant-a/vpn-office-urls; /v1, Kind=Secret): .foo: field not declared in schema',
    meaning:
      'The VPN chart renders a stray field that server-side apply refuses. No value of the application avoids it.',
    fixedIn: ['1.5.4', '1.6.0'],
  },
  {
    id: 'mariadb-single-replica-refused',
    signature: /Multiple replicas must be specified when 'spec\.replication'/,
    example:
      "spec.replicas: Invalid value: 1: Multiple replicas must be specified when 'spec.replication' is configured",
    meaning: 'The MariaDB chart always turns replication on, which the operator refuses for one replica.',
    fixedIn: ['1.5.2', '1.6.0'],
    remedy: (sighting) => [
      disruptive(`Set replicas to 2 in ${sighting.settings}.`, valuesOf(sighting, 'MariaDB', { replicas: 2 }), {
        onlyIf: 'its tenant accepts a second pod and volume',
      }),
    ],
  },
  {
    id: 'monitoring-addon-needs-cert-manager',
    signature: /-cert-manager-crds\b.{0,100}(?:not found|does not exist)/,
    about: /\/kubernetes-[^/]*-victoria-metrics-operator$/,
    example: `unable to get 'tenant-a/kubernetes-lab-cert-manager-crds' dependency: not found`,
    meaning:
      "A tenant cluster's monitoring addon depends on the cert-manager addon's release, even where that addon is off.",
    fixedIn: ['1.4.5', '1.5.2', '1.6.0'],
    remedy: (sighting) => [
      disruptive(
        `Set addons.certManager.enabled to true in ${sighting.settings}.`,
        valuesOf(sighting, 'Kubernetes', { addons: { certManager: { enabled: true } } }),
        { onlyIf: 'that cluster runs no cert-manager of its own' },
      ),
    ],
  },
];
