import { FoundationDBCluster, OpenSearchCluster, TenantGateway } from '../../../../src/resources/kinds/applications.js';
import { Node } from '../../../../src/resources/kinds/node.js';
import { ApplicationDefinition, Package } from '../../../../src/resources/kinds/cozystack.js';
import { DataVolume } from '../../../../src/resources/kinds/kubevirt.js';
import { ROUTE_KINDS } from '../../../../src/resources/kinds/gateway-api.js';
import { Job } from '../../../../src/resources/kinds/workloads.js';
import {
  annotations,
  condition,
  conditions,
  labels,
  object,
  ownedBy,
  patched,
  renderedBy,
} from '../../../support/builders/object.js';
import { NO_WAIT } from '../../../support/builders/releases.js';
import { deployment, pod } from '../../../support/builders/workloads.js';
import { app, platform, vmOf } from '../example.js';
import type { Examples } from '../example.js';

const upgrade: [string, string] = ['1.6.2', '1.7.0'];
const podCIDR = (cidr) => platform({ networking: { podCIDR: cidr } });
const networking = (variant) => object(Package, 'cozystack.networking', { spec: { variant } });
const podAt = (podIP, ...patches) => pod('tenant-a/web', { status: { podIP } }, ...patches);
const node = (status) => object(Node, 'n1', conditions(condition('DiskPressure', status)));
const definition = (prefix) => object(ApplicationDefinition, 'mine', { spec: { release: { prefix } } });
const foundationDB = (runningVersion, version = runningVersion) =>
  object(FoundationDBCluster, 'tenant-a/fdb', { spec: { version }, status: { runningVersion } });
const extraArgs = (...args) => app('Kubernetes', { controlPlane: { apiServer: { extraArgs: args } } });
const size = (resources) => [app('VMInstance', { resources })];

function disk(phase, release = app('VMDisk'), source: object = { http: { url: 'https://example.org/a' } }) {
  const ready = conditions(condition('Ready', phase === 'Succeeded' ? 'True' : 'False'));
  return [
    release,
    object(DataVolume, 'tenant-a/d', renderedBy(release), { spec: { source }, status: { phase } }, ready),
  ];
}

function hotplugged(release) {
  const volumes = [{ name: 'disk-scratch', dataVolume: { name: 'vm-disk-scratch', hotpluggable: true } }];
  return [release, vmOf(release, { spec: { template: { spec: { volumes } } } })];
}

function securityJob(domain, status = {}) {
  const containers = [{ name: 'updater', args: [`until curl https://logs.tenant-a.svc.${domain}:9200; do :; done`] }];
  const job = object(Job, 'tenant-a/logs-securityconfig-update', { spec: { template: { spec: { containers } } } });
  return [platform(), object(OpenSearchCluster, 'tenant-a/logs', { status }), job];
}

export const TO_1_7: Examples = {
  'upgrade-hotplug-unplugged': {
    upgrade,
    quiet: [hotplugged(app('VMInstance', { disks: [{ name: 'scratch' }] })), hotplugged(app('Kubernetes'))],
    found: [[hotplugged(app('VMInstance')), /^critical.*disk-scratch.*virtctl removevolume/]],
  },
  'upgrade-pod-network-too-narrow': {
    upgrade: ['1.6.2', '1.6.5'],
    quiet: [[platform()], [podCIDR('10.0.0.0/20')], [podCIDR('10.0.0.0/22'), networking('cilium-kilo')]],
    found: [[[podCIDR('10.0.0.0/21')], /^critical.*10\.0\.0\.0\/21.*no fix/]],
  },
  'upgrade-pod-in-reserved-block': {
    upgrade,
    quiet: [
      [platform(), podAt('10.244.247.255')],
      [platform(), podAt('10.245.0.0')],
      [platform({}, 'isp-hosted'), podAt('10.244.248.1')],
      [platform(), podAt('10.244.248.1', { status: { phase: 'Succeeded' } })],
      [platform(), podAt('10.244.248.1', { spec: { hostNetwork: true } })],
      [platform(), podAt('10.244.248.1', annotations({ 'ovn.kubernetes.io/logical_switch': 'vpc-subnet' }))],
    ],
    found: [
      [
        [platform(), podAt('10.244.248.0', ownedBy(deployment('tenant-a/web')))],
        /^critical.*248\.0\/21.*delete pod web/,
      ],
      [[podCIDR('192.168.0.0/20'), podAt('192.168.15.9')], /^critical.*192\.168\.8\.0\/21.*no controller(?!.*kubectl)/],
      [[platform(), podAt('10.244.255.1', labels({ 'kubevirt.io': 'virt-launcher' }))], /the VM of pod(?!.*kubectl)/],
    ],
  },
  'upgrade-networking-variant': {
    upgrade,
    quiet: [
      [platform(), networking('kubeovn-cilium')],
      [platform({}, 'isp-hosted'), networking('noop')],
      [platform({}, 'default'), networking('cilium')],
      [platform({ bundles: { disabledPackages: ['cozystack.networking'] } }), networking('cilium-kilo')],
    ],
    found: [
      [
        [platform({ bundles: { disabledPackages: ['cozystack.linstor'] } }), networking('cilium-kilo')],
        /^critical.*cilium-kilo.*resource-policy=keep.*"disabledPackages":\["cozystack.linstor","cozystack.networking"\]/,
      ],
    ],
  },
  'upgrade-node-disk-pressure': { upgrade, quiet: [[node('False')]], found: [[[node('True')], /^warning: Node n1/]] },
  'upgrade-route-without-hostnames': {
    upgrade,
    quiet: ROUTE_KINDS.map((kind) => [
      object(kind, 'tenant-a/named', { spec: { hostnames: ['a.example.org'] } }),
      object(kind, 'cozy-dashboard/web'),
      object(kind, 'tenant-a/cozystack-http-redirect', ownedBy(object(TenantGateway, 'tenant-a/cozystack'))),
    ]),
    found: ROUTE_KINDS.map((kind) => [
      [object(kind, 'tenant-a/web', { spec: { hostnames: [] } })],
      /^warning.*no hostnames/,
    ]),
  },
  'upgrade-release-prefix': {
    upgrade,
    quiet: [[definition('vm-disk-')], [definition('')]],
    found: [[[definition('acme.db-')], /^info.*acme\.db-/]],
  },
  'upgrade-disk-not-ready': {
    upgrade,
    quiet: [
      disk('Succeeded'),
      disk('ImportInProgress', app('Kubernetes')),
      disk('ImportInProgress', patched(app('VMDisk'), NO_WAIT)),
      disk('ImportInProgress', patched(app('VMDisk'), { spec: { healthCheckExprs: [{ kind: 'DataVolume' }] } })),
    ],
    found: [
      [disk('ImportInProgress'), /^warning: The import.*Succeeded(?!.*disableWait)/],
      [disk('CloneInProgress', undefined, { pvc: { name: 'base' } }), /^warning: The clone/],
      [disk('UploadReady', undefined, { upload: {} }), /^warning: The upload.*disableWait/],
    ],
  },
  'upgrade-vm-size-refused': {
    upgrade,
    quiet: [
      size({}),
      size({ cpu: '', memory: '' }),
      size({ cpu: '2', sockets: 1, memory: '1M' }),
      size({ cpu: '1e1' }),
    ],
    found: [
      [size({ cpu: '500m' }), /^warning.*resources\.cpu: 500m/],
      [size({ cpu: 1.5, sockets: 0 }), /resources\.cpu: 1\.5 and resources\.sockets: 0/],
      [size({ memory: '512Ki' }), /resources\.memory: 512Ki/],
    ],
  },
  'upgrade-pool-name-too-long': {
    upgrade,
    quiet: [[app('Kubernetes', { nodeGroups: { ['p'.repeat(31)]: {} } })], [app('Kubernetes', {}, 'c'.repeat(32))]],
    found: [
      [
        [app('Kubernetes', { nodeGroups: { md0: {}, ['p'.repeat(32)]: { minReplicas: 1 } } })],
        /^warning.*54 characters/,
      ],
      [[app('Kubernetes', {}, 'c'.repeat(33))], /^warning.*pool md0/],
    ],
  },
  'upgrade-flux-addon-removed': {
    upgrade,
    quiet: [[app('Kubernetes', { addons: { fluxcd: { enabled: false } } })]],
    found: [[[app('Kubernetes', { addons: { fluxcd: { enabled: true } } })], /^warning.*orphaned/]],
  },
  'upgrade-admission-plugins-gap': {
    upgrade,
    quiet: [[extraArgs('--disable-admission-plugins=PodSecurity')]],
    found: [[[extraArgs('--v=2', '--enable-admission-plugins=AlwaysPullImages')], /^warning.*NodeRestriction/]],
  },
  'upgrade-foundationdb-unsupported': {
    upgrade,
    quiet: [[foundationDB('7.3.57')]],
    found: [[[foundationDB('7.1.67', '7.3.63')], /^critical.*7\.1\.67.*cluster\.version to 7\.3\.63/]],
  },
  'upgrade-foundationdb-downgrade': {
    upgrade,
    quiet: ['7.3.63', '7.3.7', '7.4.0', '7.1.67'].map((version) => [foundationDB(version)]),
    found: [
      [[foundationDB('7.3.100')], /^warning.*7\.3\.100.*7\.3\.63/],
      [[foundationDB('7.4.5')], /^warning.*7\.4\.5.*7\.4\.1/],
    ],
  },
  'upgrade-opensearch-job-survives': {
    upgrade,
    quiet: [securityJob('cozy.local')],
    found: [
      [
        securityJob('cluster.local'),
        /^critical.*Only if the upgrade to 1.7 has finished.*delete job logs-securityconfig-update/,
      ],
      [securityJob('cluster.local', { initialized: true }), /^warning/],
    ],
  },
  'upgrade-image-override-ignored': {
    upgrade,
    quiet: [[app('OpenSearch', { images: { opensearch: '' } }), app('Harbor', { images: { kubectl: 'mirror/k:1' } })]],
    found: [
      [[app('OpenSearch', { images: { opensearch: 'opensearch:3.2.0' } })], /^warning.*opensearch:3\.2\.0/],
      [[app('OpenSearch', { images: { dashboards: 'hunter2' } })], /^warning(?!.*hunter2).*images\.dashboards is set/s],
      [[app('KubernetesNodes', { images: { kubectl: 'mirror/k:1' } })], /^warning.*images\.kubectl/],
    ],
  },
  'upgrade-opensearch-version-null': {
    upgrade,
    quiet: [[app('OpenSearch')], [app('OpenSearch', { version: 'v2' })]],
    found: [[[app('OpenSearch', { version: null })], /^warning.*version: null/]],
  },
  'upgrade-external-tls-required': {
    upgrade,
    quiet: [
      [app('Postgres'), app('OpenSearch')],
      [app('Postgres', { external: true, tls: { required: false } })],
      [app('OpenSearch', { external: true, tls: { issuer: 'operator' } })],
    ],
    found: [
      [[app('Postgres', { external: true, tls: { enabled: true } })], /^warning.*tls\.required is unset/],
      [[app('OpenSearch', { external: true })], /^warning.*tls\.issuer is unset/],
    ],
  },
  'upgrade-user-passwords-ignored': {
    upgrade,
    quiet: [
      [app('Postgres', { users: { app: {}, ro: { password: '' } } }), app('VPN', { users: { a: { password: 'x' } } })],
    ],
    found: [[[app('MariaDB', { users: { app: { password: 'hunter2-hunter2' } } })], /^info(?!.*hunter2)/]],
  },
  'upgrade-http-cache-frozen': {
    upgrade,
    quiet: [[app('TCPBalancer')]],
    found: [[[app('HTTPCache')], /^info.*frozen/]],
  },
  'upgrade-expected-restarts': {
    upgrade,
    quiet: [[app('MariaDB')]],
    found: [
      [[app('Postgres', { replicas: 1 })], /^info: Postgres tenant-a\/main is briefly down/],
      [[app('Postgres', { replicas: 2 })], /^info: Postgres tenant-a\/main rolls/],
      [[app('Kafka')], /^info: Kafka tenant-a\/main rolls and moves to KRaft/],
    ],
  },
};
